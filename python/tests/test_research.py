import pytest

import dsgseg


def test_metrics_equal_segevals():
    segeval = pytest.importorskip("segeval")
    for reference, predicted in [((6, 3, 4), (4, 4, 5)), ((2, 9, 9), (3, 17)), ((8, 8), (16,))]:
        for ours, theirs in [
            (dsgseg.pk, segeval.pk),
            (dsgseg.windowdiff, segeval.window_diff),
            (dsgseg.boundary_similarity, segeval.boundary_similarity),
        ]:
            expected = float(theirs(predicted, reference))
            assert ours(reference=reference, predicted=predicted) == pytest.approx(expected)


def test_a_corpus_pools_its_windows_and_bad_lengths_are_refused():
    pooled = dsgseg.pk(reference=[[6, 3, 4], [6, 3, 4]], predicted=[[4, 4, 5], [6, 3, 4]])
    assert pooled == pytest.approx(6 / 22)
    assert dsgseg.boundary_f1([2, 2, 2], [2, 4]) == pytest.approx(2 / 3)
    for predicted in [[4], [5, 0], [6, -1], [2**62] * 4]:
        with pytest.raises(dsgseg.OptionError):
            dsgseg.pk(reference=[2, 3], predicted=predicted)


def test_arguments_whose_order_matters_must_be_named():
    for metric in [dsgseg.pk, dsgseg.windowdiff]:
        with pytest.raises(TypeError, match="positional"):
            metric([6, 3, 4], [4, 4, 5])


def test_a_named_corpus_has_a_probability_for_each_gap(lexical):
    document = dsgseg.load_corpus("sample/test")[0]
    assert sum(document.lengths) == len(document.sentences)
    assert (
        len(lexical.probabilities([*document.sentences, "", "a\nb"])) == sum(document.lengths) + 1
    )
    with pytest.raises(dsgseg.DataError, match="choi"):
        dsgseg.load_corpus("chio")
