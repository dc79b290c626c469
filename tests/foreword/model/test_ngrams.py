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
