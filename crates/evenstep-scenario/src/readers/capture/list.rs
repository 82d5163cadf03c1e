//! One duration a line.

use super::{frame_time, unit_of};
use crate::FileError;
use crate::error::excerpt;
use crate::readers::Text;
use crate::readers::table::{Line, MOST_TITLE_LINES, lines};
use std::time::Duration;

pub(super) fn read(text: &Text) -> Result<Vec<Duration>, FileError> {
    let titles = lines(text).take(MOST_TITLE_LINES).take_while(Line::is_title).count();
    let heading = lines(text).take(titles).last();
    let per_second = heading.map_or(Ok(1e3), |line| unit_of(text, line.number, line.content))?;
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
        frame_time(text, line.number, Some(&cell), per_second)
    };
    rows.map(each).collect()
}
