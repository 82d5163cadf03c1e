use crate::*;

#[test]
fn a_refusal_has_status_2_and_one_message_and_replaces_no_file() {
    let overflows = MOVER.replace("10, 0, 0]", "1e308, 0, 0]\nposition = [1.5e308, 0, 0]");
    let folder = Folder::new(&format!("{MOVER}[[node]]\nname = 'own'\nlocal = true"))
        .with("bad.toml", "seconds = 1\nsecnods = 2")
        .with("overflows.toml", &overflows)
        .with(
            "flat.toml",
            "node = [{ name = 'a', scale = [1, 0, 1] }, { name = 'b', parent = 'a', follow.target = [1, 2, 3] }]",
        )
        .with("bad.csv", "step,steer\n1,2")
        .with("out", "kept");
    let cases = [
        ("run bad.toml --trace out", "bad.toml:2: unknown field `secnods`"),
        ("run absent --trace out", "built-in"),
        ("run overflows.toml --trace out", "overflows.toml: \"a\": position must be finite"),
        ("verify flat.toml", "flat.toml: \"b\": the parent's scale"),
        ("run s.toml --input bad.csv --trace out", "bad.csv:2: steer"),
        ("run s.toml --frame-times bad.toml --frames out", "bad.toml"),
        ("run s.toml --fps 0 --trace out", "--fps"),
        ("run s.toml --seconds -1 --trace out", "--seconds"),
        ("run s.toml --seconds 8000000 --trace out", "limit"),
        ("run s.toml --pace=0 --trace out", "refresh"),
        ("run s.toml --nudge 51:a --trace out", "50 steps"),
        ("run s.toml --trace out --frames out", "already"),
        ("run s.toml --trace s.toml", "already"),
        ("run s.toml --trace out --frames absent/f", "absent/f"),
        ("run s.toml --trace absent/", "absent/"),
        ("verify s.toml --nudge 1:b", "no node named \"b\""),
        ("verify s.toml --nudge 1:own", "local"),
        ("judder s.toml --node b --report out", "no node named \"b\""),
        ("judder s.toml --node a --camera a --report out", "--camera"),
    ];
    for (arguments, cause) in cases {
        let Output { status, stdout, stderr } = folder.output(arguments);
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && stdout.is_empty(), "{arguments}");
        assert!(message.contains(cause) && message.matches("error: ").count() == 1, "{arguments}: {message}");
        assert_eq!((folder.read("out").as_str(), folder.0.path().read_dir().unwrap().count()), ("kept", 6));
    }
}
