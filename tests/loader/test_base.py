import pytest

from foreword.corpus import find_files
from foreword.errors import ForewordError
from foreword.model.file import ModelFile
from foreword_loader import building
from foreword_loader.base import model
from foreword_loader.counting import partitions
from foreword_loader.settings import Settings
from tests.corpora import Tables, babble, histories, spelt, vocabulary_of

GENERAL = [*babble(3000, seed=1), *["we may go", "we may", "so may I", "in May", "in May"] * 2]
OWN = [f"Acme {line}" for line in babble(300, seed=2, words=100)]


@pytest.fixture(scope="module")
def base(build_model):
    return build_model(GENERAL, language="xx", order=3)


@pytest.fixture
def over(base, tmp_path):
    def built(lines, **settings):
        (tmp_path / "own.txt").write_text("\n".join(lines))
        trials, out = [], tmp_path / "m.fwd"
        chosen = Settings(language="xx", base=base, **settings)
        building.build(find_files([f"{tmp_path}/own.txt"]), out, chosen, test=trials.append)
        return out, trials[0]

    return built


def test_a_listed_ngram_has_the_mixtures_probability(over, base, build_model, monkeypatch):
    monkeypatch.setattr(partitions, "SHARD_RECORDS", 500)
    monkeypatch.setattr(model, "_PAGES_AT_A_TIME", 7)
    path, trial = over(OWN)
    assert 0.2 < trial.base_weight < 0.9
    mixed, own = Tables(path), Tables(build_model(OWN, language="xx"))
    parts = [(own, 1 - trial.base_weight), (Tables(base), trial.base_weight)]
    for history in histories(OWN[:20] + GENERAL[:20], 40):
        history = [word.lower() for word in history]
        found = mixed.after(history)
        assert sum(found.values()) == pytest.approx(1, abs=5e-3)
        expected = dict.fromkeys(found, 0)
        for part, weight in parts:
            lacking = [at for at, word in enumerate(history, 1) if word not in part.tokens]
            for word, probability in part.after(history[max(lacking, default=0) :]).items():
                expected[word] += weight * probability
        likeliest = max(expected, key=expected.get)
        assert found[likeliest] == pytest.approx(expected[likeliest], rel=0.15)


def test_the_bases_spellings_stay_and_lines_set_aside_are_not_lost(over):
    lines = [f"{line} {line.split()[1]}{'x' * (at % 30 + 1)}" for at, line in enumerate(OWN)]
    path, trial = over(lines)
    vocabulary = vocabulary_of(path)
    assert spelt(vocabulary, "in may") == "May"
    assert 25 <= len(trial.lines) <= 30
    assert all(vocabulary.find(line.split()[-1]) >= 0 for line in lines)


def test_a_large_corpus_is_counted_once_without_the_lines_set_aside(over, monkeypatch):
    monkeypatch.setattr(building, "_SMALL_CORPUS", 0)
    path, trial = over(OWN + ["Acme is stock"] * 9)
    assert trial.model == path
    assert "stock" in vocabulary_of(path).tokens
    left_out = sum(len(line.split()) for line in trial.lines)
    assert ModelFile(path).description.corpus_words <= len(" ".join(OWN).split()) + 27 - left_out


def test_the_budget_prunes_the_base_first(over, build_model):
    own = ModelFile(build_model(OWN, language="xx")).description.ngrams
    whole = ModelFile(over(OWN)[0]).description.ngrams
    pruned = ModelFile(over(OWN, budget=1_360_000)[0]).description.ngrams
    assert own[2] < pruned[2] < whole[2]
    assert pruned[3:] == own[3:]


def test_a_vocabulary_binds_the_base_too(over):
    tokens = vocabulary_of(over(OWN, vocabulary=["Acme", "may"])[0]).tokens
    assert [token for token in tokens if token[0] != "<"] == ["acme", "may"]


def test_a_base_that_explains_nothing_is_left_out(over, build_model):
    foreign = [line.replace(" ", "q ") + "q" for line in babble(6000, words=50)]
    path, trial = over(foreign)
    assert trial.base_weight == 0
    assert path.read_bytes() == build_model(foreign, language="xx").read_bytes()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"language": "yy"}, "model of yy"), ({"smoothing": "stupid-backoff"}, "stupid backoff")],
)
def test_an_unfit_base_is_refused(build_model, settings, cause):
    unfit = build_model(["a b"], **{"language": "xx"} | settings)
    with pytest.raises(ForewordError, match=cause):
        build_model(OWN, language="xx", base=unfit)
