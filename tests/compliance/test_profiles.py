import re

import pytest
from jsonschema import Draft202012Validator

from housebook.compliance.profile import TITLES, load_profile, schema, shipped_profile, shipped_profiles
from housebook.engine.errors import Refusal

OWN = """\
name: house
checks:
  voids:
    clause: House policy 4
    mark: own
    warn_share: 0.5%
manual:
  cameras:
    title: Cameras
    clause: Licence, condition 7
    mark: primary
    how: Look at the recordings.
"""


def loaded(folder, text, encoding="utf-8"):
    (path := folder / "house.yaml").write_bytes(text.encode(encoding))
    return load_profile(str(path))


def demands(profile):
    return {demand.id: demand for demand in profile.requirements}


def test_the_schema_is_a_sound_json_schema():
    Draft202012Validator.check_schema(schema())


@pytest.mark.parametrize(
    ("name", "minimum", "level"),
    [("gli-19", "75%", "99%"), ("malta", "85%", "99%"), ("pennsylvania", None, "95%"), ("ukgc", None, "99%")],
)
def test_a_shipped_profile_has_every_check_and_only_its_regulators_limits(name, minimum, level):
    found = demands(shipped_profile(name))
    assert found.keys() > TITLES.keys()
    stated = {
        (d.id, key): d.limits[key] for d in found.values() for key in d.limits if key not in d.own_limits
    }
    assert stated == {("shuffle", "level"): level} | (
        {("least_return", "minimum"): minimum} if minimum else {}
    )
    assert {demand.mark for demand in found.values() if "GLI" in demand.clause} == {"secondary"}
    assert {demand.mark for demand in found.values()} == {"primary", "secondary"}


@pytest.mark.parametrize("name", shipped_profiles())
def test_the_limits_in_a_shipped_profiles_comments_are_the_real_defaults(tmp_path, name):
    shipped = shipped_profile(name)
    uncommented = loaded(tmp_path, re.sub(r"    # (?!hashes|digests|minimum)(\w+:)", r"    \1", shipped.text))
    assert [demand.limits for demand in uncommented.requirements] == [
        demand.limits for demand in shipped.requirements
    ]
    assert not any(demand.own_limits for demand in uncommented.requirements)


def test_an_operators_profile_gets_the_two_fixed_checks_and_the_default_limits(tmp_path):
    found = demands(loaded(tmp_path, OWN))
    assert list(found) == ["integrity", "live_log", "voids", "cameras"]
    assert found["voids"].share("warn_share") * 200 == 1
    assert found["voids"].own_limits == ["warn_count", "fail_share", "fail_count"]


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("\n", "\r\n", "utf-8-sig"),
        ("\n", "  \n\n", "utf-16"),
        ("mark: own", "Mark: OWN", "utf-8"),
        ("warn_share: 0.5%", 'warn-share: "0.5%"', "utf-8"),
        ("name:", "---\n# Ours\nname:", "utf-8"),
    ],
)
def test_a_profile_as_people_save_it_means_the_same(tmp_path, old, new, encoding):
    assert (
        loaded(tmp_path, OWN.replace(old, new), encoding).requirements == loaded(tmp_path, OWN).requirements
    )


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("voids", "void", "3: unknown key 'void' in checks. Did you mean voids?"),
        ("0.5%", "0.5", "6: checks.voids.warn_share must be a percentage up to 100%, with its sign"),
        ("0.5%", "0,5%", "6: checks.voids.warn_share must be a percentage"),
        ("0.5%", "150%", "6: checks.voids.warn_share must be a percentage"),
        ("0.5%", "", "6: checks.voids.warn_share has no value"),
        (
            "0.5%",
            "[1%]",
            "6: checks.voids.warn_share must be a percentage up to 100%, with its sign, such as",
        ),
        ("0.5%", "9%", "6: checks.voids: warn_share (9%) is above fail_share (5%)"),
        ("warn_share: 0.5%", "warn_count: 1,000", "6: checks.voids.warn_count must be a whole number from 1"),
        ("warn_share: 0.5%", "mark: own", "6: checks.voids.mark is given twice, first on line 5"),
        ("    mark: own\n", "", "3: checks.voids.mark is missing"),
        ("mark: own", "mark: sure", "5: checks.voids.mark must be primary or secondary or own, not 'sure'"),
        ("cameras", "integrity", "8: integrity is the id of an automatic check"),
        ("cameras", "Our cameras", "8: the id 'Our cameras' must be lower-case"),
        ("    how: Look at the recordings.\n", "", "8: manual.cameras.how is missing"),
        ("name: house", "format: 2\nname: house", "1: format 2 is newer than this version"),
        ("    mark: own", "\tmark: own", "5: this is not valid YAML"),
        (OWN, "", "1: the file is empty. A profile has"),
    ],
)
def test_a_wrong_profile_is_refused_with_its_file_and_line(tmp_path, old, new, problem):
    with pytest.raises(Refusal) as refused:
        loaded(tmp_path, OWN.replace(old, new))
    assert refused.value.code == "invalid_profile"
    assert refused.value.message.startswith(f"{tmp_path / 'house.yaml'}:{problem}")


def test_every_problem_is_told_at_once(tmp_path):
    with pytest.raises(Refusal) as refused:
        loaded(tmp_path, OWN.replace("0.5%", "half").replace("primary", "first"))
    assert re.findall(r"yaml:(\d+):", refused.value.message) == ["6", "11"]


def test_a_name_from_the_network_never_reads_a_file(tmp_path):
    loaded(tmp_path, OWN)
    for name in (str(tmp_path / "house.yaml"), str(tmp_path / "house"), "../profiles/malta", ""):
        with pytest.raises(Refusal, match="is not a shipped profile"):
            shipped_profile(name)
    with pytest.raises(Refusal, match="Did you mean malta"):
        load_profile("matla")
