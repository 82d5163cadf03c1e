//! What the manual must keep in step with.

#[test]
fn the_tutorials_blocks_make_up_its_example() {
    let pieces = include_str!("../../docs/tutorial.md").split("```");
    let blocks: Vec<_> = pieces.filter_map(|piece| piece.strip_prefix("rust\n")).collect();
    let example = include_str!("../../crates/evenstep-viewer/examples/coins.rs");
    let (_title, code) = example.split_once("\n\n").unwrap();
    assert_eq!(blocks.join("\n"), code);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            assert!(anchor.is_empty() || anchors(&target).contains(&anchor.to_owned()), "{}: {link}", page.display());
            count += 1;
        }
    }
    assert!(count > 50);
}

fn anchors(page: &std::path::Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    std::fs::read_to_string(page).unwrap().lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}
