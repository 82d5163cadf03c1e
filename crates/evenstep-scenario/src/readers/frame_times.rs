use super::Text;
use super::table::{Header, Line, MOST_MEBIBYTES, MOST_TITLE_LINES, Separator, heading, lines, number};
use crate::FileError;
use crate::error::{excerpt, listed};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

const DURATION_COLUMNS: &[&str] = &["msbetweenpresents", "frametime"];

/// Reads frame times: one duration in milliseconds a line, or a PresentMon capture of any version. A capture of
/// several processes needs `process`, which is a name, a process id, or for one window of a process, its swap chain's
/// address.
pub fn read_frame_times(path: impl AsRef<Path>, process: Option<&str>) -> Result<Vec<Duration>, FileError> {
    parse_frame_times(&Text::read(path.as_ref(), MOST_MEBIBYTES)?, process)
}

pub(crate) fn parse_frame_times(text: &Text, process: Option<&str>) -> Result<Vec<Duration>, FileError> {
    let no_times =
        || text.error(None, "it has no frame times. Give one duration in milliseconds a line, or a PresentMon CSV.");
    lines(text).next().ok_or_else(no_times)?;
    let header = Header::find(text, DURATION_COLUMNS)
        .filter(|header| header.cells.len() > 1 && header.separator != Separator::Spaces);
    let has_processes = header.as_ref().is_some_and(|header| header.column(&["application"]).is_some());
    if process.is_some() && !has_processes {
        return Err(text.error(None, "it has no Application column, so --process does not apply. Leave that out."));
    }
    let times = header.map_or_else(|| plain(text), |header| capture(text, &header, process))?;
    if times.is_empty() { Err(no_times()) } else { Ok(times) }
}

/// Refuses a heading that is a unit other than milliseconds, or that ends in one in brackets or after an underscore.
fn check_unit(text: &Text, line: usize, cell: &str) -> Result<(), FileError> {
    const OTHERS: [&str; 10] = ["s", "sec", "seconds", "us", "µs", "microseconds", "ns", "nanoseconds", "fps", "hz"];
    if OTHERS.contains(&heading(cell.rsplit(['(', '[', '_']).next().unwrap_or(cell)).as_str()) {
        return Err(text.error(line, format!("the heading is {}. Frame times must be in milliseconds.", excerpt(cell))));
    }
    Ok(())
}

fn duration(text: &Text, line: usize, cell: Option<&String>) -> Result<Duration, FileError> {
    const A_DAY: f64 = 86_400_000.0;
    let milliseconds = number(text, line, "the frame time", cell)?;
    if !(0.0..=A_DAY).contains(&milliseconds) {
        return Err(text.error(line, format!("the frame time is {milliseconds:?} ms. It must be from 0 to a day.")));
    }
    Ok(Duration::from_nanos((milliseconds * 1e6).round() as u64))
}

fn plain(text: &Text) -> Result<Vec<Duration>, FileError> {
    let titles = lines(text).take(MOST_TITLE_LINES).take_while(Line::is_title).count();
    let heading = lines(text).take(titles).last();
    heading.iter().try_for_each(|line| check_unit(text, line.number, line.content))?;
    let rows = lines(text).skip(titles);
    // A comma is taken as a decimal one, unless the file shows that it is not.
    let has_points = rows.clone().any(|line| line.content.contains('.'));
    let before_comma = |line: Line<'_>| {
        line.content.split_once(',').filter(|(_, rest)| !rest.trim().is_empty())?.0.trim().parse::<u64>().ok()
    };
    let firsts: Vec<_> = rows.clone().take(8).map_while(before_comma).collect();
    let numbered = firsts.len() > 2 && firsts.windows(2).all(|pair| pair[1] == pair[0].saturating_add(1));
    // In a title, a space follows a comma.
    let has_columns = heading.is_some_and(|heading| {
        heading
            .content
            .split(',')
            .skip(1)
            .any(|cell| cell.starts_with(|letter: char| letter.is_alphabetic() || letter == '"'))
    });
    let each = |line: Line<'_>| {
        let cell =
            line.content.trim_matches(|letter: char| letter.is_whitespace() || ",;\"".contains(letter)).to_owned();
        if cell.contains([';', '\t', '|']) || (cell.contains(',') && (has_points || numbered || has_columns)) {
            let cause = format!(
                "{} is more than one value. Give one duration in milliseconds a line, or a header with MsBetweenPresents or FrameTime.",
                excerpt(&cell)
            );
            return Err(text.error(line.number, cause));
        }
        duration(text, line.number, Some(&cell))
    };
    rows.map(each).collect()
}

fn capture(text: &Text, header: &Header, process: Option<&str>) -> Result<Vec<Duration>, FileError> {
    let [time, application, id, chain] =
        [DURATION_COLUMNS, &["application"], &["processid"], &["swapchainaddress"]].map(|names| header.column(names));
    time.into_iter().try_for_each(|time| check_unit(text, header.line, &header.cells[time]))?;
    let (mut names, mut ids, mut times) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for row in header.rows(text) {
        let (line, cells) = row?;
        let cell = |column: Option<usize>| cells.get(column?);
        names.extend(cell(application).filter(|name| !names.contains(*name)).cloned());
        let wanted = process.is_none_or(|process| {
            [application, id, chain].into_iter().filter_map(cell).any(|cell| cell.eq_ignore_ascii_case(process))
        });
        // PresentMon has no time for the first frame of a swap chain.
        if wanted && !cell(time).is_some_and(|cell| cell.eq_ignore_ascii_case("NA")) {
            ids.extend(cell(id).filter(|id| !ids.contains(*id)).cloned());
            times.push(duration(text, line, cell(time))?);
        }
    }
    match process {
        None if names.len() > 1 => {
            Err(text.error(None, format!("it has several processes. Choose one with --process: {}.", listed(names))))
        }
        _ if ids.len() > 1 => Err(text.error(
            None,
            format!("it has several processes of one name. Choose one's id with --process: {}.", listed(ids)),
        )),
        Some(process) if times.is_empty() && !names.is_empty() => {
            Err(text
                .error(None, format!("it has no frames of {}. --process can be: {}.", excerpt(process), listed(names))))
        }
        _ => Ok(times),
    }
}
