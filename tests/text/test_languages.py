import pytest

from mi_kh_tulu.text.languages import language, named_language


@pytest.mark.parametrize(
    ("code", "name", "labels"),
    [
        ("en", "English", "ENG eng_Latn English en-GB"),
        ("fr", "French", "fra fre fra_Latn french"),
        ("kok", "Konkani", "gom_Deva knn konkani"),
        ("gon", "Gondi", "wsg esg gno wsg_Deva gondi"),
        ("trp", "Kokborok", "kokborok trp_Latn"),
        ("lus", "Mizo", "mizo lushai"),
        ("ne", "Nepali", "nep npi_Deva"),
        ("or", "Odia", "ory ori oriya"),
        ("bn", "Bengali", "ben bangla bengali"),
        ("mni", "Manipuri", "meitei mni_Mtei mni_Beng"),
        ("hi", "Hindi", "hin हिन्दी"),
    ],
)
def test_every_spelling_of_a_language_is_that_language(code, name, labels):
    for label in (code, *labels.split()):
        assert language(label) == named_language(label) == language(code)
        assert (language(label).code, language(label).iso_code, language(label).name) == (code, code, name)


def test_neighbours_within_a_macrolanguage_stay_apart():
    assert len({language(label) for label in ("id", "zsm", "yue", "zh", "dty", "ne")}) == 6


@pytest.mark.parametrize("label", ["ourtongue", "xx", "qab", "und", "", "l2"])
def test_any_other_label_is_a_language_without_an_iso_code(label):
    assert (language(label).code, language(label).name, language(label).iso_code) == (label, label, None)
    assert named_language(label) is None


@pytest.mark.parametrize(
    "word", ["id", "no", "the", "src", "tgt", "ref", "label", "text", "sl", "is", "Germany", "en_id", "hindi_notes"]
)
def test_an_ordinary_word_names_no_language(word):
    assert named_language(word) is None


def test_a_script_or_a_name_makes_a_doubtful_code_sure():
    labels = ("the_Deva", "ind_Latn", "Indonesian", "Italian")
    assert [named_language(label).code for label in labels] == ["the", "id", "id", "it"]


@pytest.mark.parametrize(
    ("label", "script", "code"),
    [
        ("en", "", "eng_Latn"),
        ("mizo", "", "lus_Latn"),
        ("tcy", "", "tcy_Knda"),
        ("gon", "Deva", "gon_Deva"),
        ("ks", "", "kas_Arab"),
        ("kas_Deva", "Arab", "kas_Deva"),
        ("ne", "", "npi_Deva"),
        ("kok", "", "gom_Deva"),
        ("ourtongue", "Latn", "ourtongue_Latn"),
    ],
)
def test_flores_codes(label, script, code):
    assert language(label).flores_code(script) == code
