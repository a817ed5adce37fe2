use crate::report::lab::{Lab, RIGHT};
use crate::report::{assert_has, assert_lacks};

#[test]
fn names_and_messages_cannot_become_markup() {
    let name = |at| format!("=1+{at},\"<i>\" & 5%_of_{{$x}}\\|\n#");
    let mut lab = Lab::with_document_names(&["<corpus>"], name);
    lab.manifest.experiment = "</title><script>".to_owned();
    lab.seeds("a|b <script>", &[RIGHT, RIGHT]);
    lab.fail("broken", 0, "\u{1b}[31m<script>\nsecond line");
    assert_lacks(&lab.report(), "\u{1b}");

    let page = lab.read("report.html");
    for markup in ["<script", "<corpus>", "<i>", "<b>markup"] {
        assert_lacks(&page, markup);
    }
    assert_has(&page, "=1+0,&quot;&lt;i&gt;&quot; &amp; 5%");
    assert_has(&lab.read("table2.md"), r"| a\|b &lt;script> | 2 |");
    assert_has(
        &lab.read("table4.tex"),
        r"\textless{}i\textgreater{}'' \& 5\%\_of\_\{\$x\}\textbackslash{}$|$ \#",
    );
    assert_has(&lab.read("table4.csv"), r#","'=1+0,""<i>"" & 5%_of_{$x}\| #",3 3,"#);
}
