use dsgseg_prose::Markup::Rst;

use crate::check;

#[test]
fn only_marks_that_close_are_markup() {
    check(
        Rst,
        &[
            (
                "2 * 3, ``*b*``, **c**, (*) and __init__ d_ *a",
                "2 * 3, *b*, c, (*) and __init__ d *a",
            ),
            ("10\\ :sup:`9` H\\ :sub:`2`\\ O :math:`a<b>` \\*", "10^9 H_2O a<b> *"),
            (":py:func:`~a.b`, `c <d>`_, `Vec <T>`, [Lee]_ [1]_.", "a.b, c, Vec <T>, [Lee]."),
            ("|tool| and |x|\n\n.. |tool| replace:: *HeapSim*", "HeapSim and |x|"),
        ],
    );
}

#[test]
fn lists_and_tables_keep_their_shape() {
    check(
        Rst,
        &[
            (
                "3. a\n   b\n\n   * c\n4. d\n\n#. e\n\nA. Lee came\nhome.",
                "3. a b\n  - c\n4. d\n3. e\n\nA. Lee came home.",
            ),
            (
                "term\n   Its sense.\n\n:Author: Ann\n   Vale",
                "term\nIts sense.\n\nAuthor: Ann Vale",
            ),
            ("== ==\na  b\n\n20 10\n== ==\n\nText.", "== ==\na  b\n\n20 10\n== ==\n\nText."),
            (
                ".. list-table:: Rates\n   :widths: 1 2\n\n   * - a\n     - b\n   * -\n     - 10\n\nText.",
                "Rates\n\n| a | b |\n|  | 10 |\n\nText.",
            ),
        ],
    );
}

#[test]
fn directives_keep_their_titles_and_text() {
    check(
        Rst,
        &[
            (
                ".. warning:: No *meat*\n   or fish.\n\n   Rats.\n\nText.",
                "Warning\n\nNo meat or fish.\n\nRats.\n\nText.",
            ),
            (
                ".. code-block:: c\n   :linenos:\n   :caption: Sum\n\n   a *b* c\n\n.. math:: x^2",
                "Sum\n\n   a *b* c\n\nx^2",
            ),
            (
                ".. figure:: a.png\n   :width: 2\n\n   A heap.\n\n.. deprecated:: 3.1\n   Use b.",
                "A heap.\n\ndeprecated:: 3.1\nUse b.",
            ),
            (
                ".. A comment\n   goes on.\n\n.. _a: b\n.. toctree::\n\n   c\n\n..\n\n   Quoted.\n\n.. [1] A note.",
                "Quoted.\n\n[1] A note.",
            ),
        ],
    );
}
