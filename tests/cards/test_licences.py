import pytest

from mi_kh_tulu.release import ConfigRecord
from mi_kh_tulu.release.licences import Grant, combine
from mi_kh_tulu.release.ownership import owner_of

LINK = "https://example.org/terms"


@pytest.mark.parametrize(
    ("licences", "licence", "commercial", "reason"),
    [
        (["CC BY 4.0", "cc0"], "cc-by-4.0", True, None),
        (["mit", "Apache 2.0"], "apache-2.0 AND mit", True, None),
        (["apache-2.0 AND mit"], "apache-2.0 AND mit", True, None),
        (["cc-by-2.0", "cc-by-3.0"], "cc-by-2.0 AND cc-by-3.0", True, None),
        (["cc-by-2.0", "cc-by-sa-3.0"], "cc-by-sa-3.0", True, None),
        (["mit", "cc-by-nc-4.0"], "cc-by-nc-4.0 AND mit", False, None),
        (["cc-by-4.0", "cc-by-nc-sa-4.0"], "cc-by-nc-sa-4.0", False, None),
        (["cc0", "pddl"], "cc0-1.0 AND pddl", True, None),
        (["cc-by-sa-4.0", "cc-by-nc-4.0"], "unknown", False, "no licence meets both"),
        (["cc-by-sa-4.0", "cc-by-nc-sa-4.0"], "unknown", False, "no licence meets both"),
        (["cc-by-4.0", None], "unknown", None, "source 1 is not stated"),
        (["ask the author"], "unknown", None, "not one we know"),
        (["cc-by-nd-4.0"], "unknown", None, "forbids changed copies"),
        ([None], None, None, None),
    ],
)
def test_terms_are_inherited(licences, licence, commercial, reason):
    terms = combine([Grant(f"source {number}", name) for number, name in enumerate(licences)])
    assert (terms.license, terms.commercial) == (licence, commercial)
    assert reason in terms.withheld if reason else terms.withheld is None


@pytest.mark.parametrize(
    ("grant", "redistribute", "reason"),
    [
        (Grant("a", "Village Terms", link=LINK), True, None),
        (Grant("a", "other", "Village Terms", LINK, redistribute=True), None, None),
        (Grant("a", "Village Terms", link=LINK), None, "add `redistribute = true` to"),
        (Grant("a", "Village Terms"), True, "add `license_link` to"),
        (Grant("a", "other", link=LINK), True, "add `license_name` to"),
        (Grant("a", "Village Terms", link=LINK, redistribute=False), True, "its recipe says so"),
        (Grant("a", "cc-by-nd-4.0", link=LINK), True, "forbids changed copies"),
    ],
)
def test_an_unknown_licence_needs_its_name_its_link_and_consent(grant, redistribute, reason):
    terms = combine([grant], redistribute=redistribute)
    if reason:
        assert reason in terms.withheld
    else:
        assert (terms.license, terms.commercial, terms.withheld) == ("Village Terms", None, None)


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("hi-gondi_removed.csv", "hi-gondi"),
        ("HIN-GON/test.csv", "hi-gondi"),
        ("gondi_val_removed.tsv", "hi-gondi"),
        ("hindi_gondi.tsv", "hi-gondi"),
        ("mono_hindi_removed.tsv", "mono-hindi"),
        ("earlier/0a1b2c3d/mono-hindi.train.jsonl", "mono-hindi"),
        ("ENG-MIZO_removed.tsv", "en-mizo"),
        ("mizo_removed.tsv", "en-mizo"),
        ("en-hi.tsv", "en-hi"),
        ("mizo_and_gondi.tsv", None),
        ("summary.json", None),
    ],
)
def test_an_adopted_log_belongs_to_the_config_that_its_name_fits_best(name, owner):
    languages = {"hi-gondi": "hi gon", "en-hi": "en hi", "mono-hindi": "hi", "en-mizo": "en lus", "mono-mizo": "lus"}
    configs = {config: ConfigRecord(languages=codes.split(), splits={}) for config, codes in languages.items()}
    assert owner_of(f"decontamination/{name}", configs) == owner
