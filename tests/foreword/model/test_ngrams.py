import tracemalloc

from foreword.model.ngrams import NgramModel
from tests.corpora import Tables, babble, histories


def test_a_full_cache_keeps_to_its_bound_and_changes_no_answer(build_model):
    lines = babble(3000)
    roomy = Tables(build_model(lines, language="xx"))
    cramped = Tables(roomy.file.path)
    cramped.model = NgramModel(roomy.file.header, cache_bytes=50_000)
    asked = histories(lines, 2000)

    def growth(tables):
        tracemalloc.start()
        for history in asked:
            tables.distribution(history)
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return held

    assert growth(cramped) < 100_000 < 500_000 < growth(roomy)
    for history in asked[:100]:
        assert cramped.after(history) == roomy.after(history)


def test_the_slices_that_a_row_gathers_count_against_the_bound(build_model):
    tables = Tables(build_model(babble(3000), language="xx"))
    tables.model = model = NgramModel(tables.file.header, cache_bytes=20_000)
    size = len(tables.tokens)
    for high in range(size // 2, size):
        tables.distribution(["<s>"]).top(0, high, 1, [1] * size)
        if model.look_up([tables.tokens.index("<s>")]).missing:
            break
    assert size // 2 + 20 < high < size // 2 + 100
