"""Each scene gets its diagnosis, and loses it if a threshold that it names is switched off."""

import importlib
import inspect
import pkgutil
import re
from functools import cache

import numpy as np
import pytest
from scipy import ndimage

import geneval_lite as ge
from geneval_lite._pairs.nearest import nearest
from geneval_lite.course import datasets, zoo
from geneval_lite.report import findings
from geneval_lite.report.findings.appearance import MEASURES
from geneval_lite.report.findings.case import Case, K, Neighbors
from geneval_lite.report.inputs import Set

MODULES = {"__init__": findings} | {
    each.name: importlib.import_module(f"{findings.__name__}.{each.name}")
    for each in pkgutil.iter_modules(findings.__path__)
    if each.name != "copying"  # it needs a training set, and is tested with one
}
# These bound the work or the size of the page, and decide nothing.
BUDGETS = {
    *("K", "SHOWN", "EXHIBITS", "TESTED", "ASKED", "SKETCH", "MOST_ROWS", "MOST_COLUMNS"),
    *("MOST_IMAGES", "LEAST_IMAGES", "MOST_PIXELS", "GRID", "PATCH", "TRIED"),
}
NOTES = "only gross", "also in the real set", "twin in their own", "decide every distance"
NOTES += ("Outliers can",)
SCENES = {}


def scene(expected, shown=None, **switched_off):
    """``expected`` lists kinds and parts of notes. ``module__NAME=value`` disables a threshold.

    ``shown`` says which rows may be in the evidence.
    """

    def add(make):
        SCENES[make.__name__] = make, expected.split(", ") if expected else [], switched_off, shown

    return add


def case_of(x, y, images=(None, None), labels=(None, None), predicted=None):
    sets = (
        Set(role, None, ge.Features(values), pictures, labels=classes)
        for role, values, pictures, classes in zip(
            ("real", "generated"), (x, y), images, labels, strict=True
        )
    )
    found = (Neighbors(*nearest(*pair, K)) for pair in ((x, None), (y, None), (y, x), (x, y)))
    return Case(*sets, *found, {}, 0, lambda key, make: make(), predicted)


def verdict(name):
    found, shown = findings.diagnose(built(name)), SCENES[name][3]
    notes = [part for part in NOTES if any(part in note for note in found.notes)]
    rows = (s.index for f in found.findings for exhibit in f.evidence for s in exhibit.samples)
    wrong = ["wrong evidence"] * bool(shown and not all(map(shown, rows)))
    return [finding.kind for finding in found.findings] + notes + wrong


def modes(rng, counts, spread=1.0, width=16):
    """So many points of each mode, in order. The modes lie far apart."""
    centres = np.random.default_rng(1).normal(0, 3, (len(counts), width))
    spread = np.broadcast_to(spread, len(counts)).repeat(counts)[:, None]
    return centres.repeat(counts, axis=0) + spread * rng.normal(size=(sum(counts), width))


def even(rng, n=400, **options):
    return rng.permutation(modes(rng, [n // 10] * 10, **options))


def twinned(rng, x, pairs, apart):
    x[:pairs] = x[-pairs:] + apart * rng.normal(size=x[:pairs].shape)
    return x


def pictures(rng, n=250, side=16, varied=20):
    """Smooth grey clouds, each of its own brightness."""
    clouds = ndimage.gaussian_filter(rng.normal(0, 100, (n, side, side, 1)), (0, 1, 1, 0))
    return (clouds + rng.normal(110, varied, (n, 1, 1, 1))).repeat(3, axis=3)


def seen(rng, real, generated, spread=1.0):
    """Those pixels, with features that take no notice of them."""
    images = [x.clip(0, 255).astype(np.uint8) for x in (real, generated)]
    return even(rng, len(real)), even(rng, len(generated), spread=spread), images


@scene("only gross, Outliers can", evidence__LEVEL=1, __init____FEW=0)
def eight_outliers_among_thirty_could_be_chance(rng):
    return even(rng, 30), np.r_[even(rng, 30)[8:], rng.normal(0, 30, (8, 16))]


@scene("low_fidelity, low_diversity", shared_flaw__ALIGNED=1)
def samples_that_all_lean_one_way_are_flawed_though_not_remote(rng):
    return even(rng), even(rng, spread=0.7) + 2.5 * np.eye(16)[0]


@scene("only gross")
def a_few_samples_lean_one_way_by_chance(rng):
    return rng.normal(size=(2, 10, 16))


def flat(rng, n):
    """Wide in twenty directions, and thin in the last."""
    return rng.normal(size=(n, 21)) * ([1] * 20 + [0.1])


@scene("low_fidelity", shown=lambda row: row < 150, shared_flaw__LEAST_SHARE=1)
def a_quarter_of_the_samples_leave_a_thin_real_set_sideways(rng):
    return flat(rng, 600), flat(rng, 600) + 2 * np.outer(np.arange(600) < 150, np.eye(21)[20])


@scene("", shared_flaw__LEAST_SHARE=0)
def one_in_twelve_does(rng):
    x, y = flat(rng, 1000)[:, 12:], flat(rng, 1000)[:, 12:]
    return x, y + 1.5 * np.outer(np.arange(1000) < 85, np.eye(9)[8])


@scene("low_fidelity", symptoms__NEARLY_ALL=1)
def junk_of_no_kind_loses_no_kind(rng):
    return even(rng, 600), modes(rng, [86] * 7 + [0] * 3, 2)


@scene("low_fidelity, missing_modes", symptoms__NEARLY_ALL=0)
def some_junk_does_not_hide_lost_modes(rng):
    return even(rng, 600), np.r_[modes(rng, [60] * 7 + [0] * 3), modes(rng, [25] * 7 + [0] * 3, 2)]


@scene("collapse", symptoms__CLUMPS=0)
def a_few_images_lack_some_kinds(rng):
    return even(rng, 600), modes(rng, [0] * 3 + [25] * 7).repeat(4, axis=0)


@scene("collapse, missing_modes", symptoms__CLUMPS=1)
def twins_do_not_hide_lost_modes(rng):
    return even(rng, 600), modes(rng, [0] * 5 + [60] * 5).repeat(2, axis=0)


def dark_and_twinned(rng, pairs):
    x, y, images = seen(rng, pictures(rng, 600), pictures(rng, 600) - 50)
    return x, twinned(rng, y, pairs, 0.2), images


@scene("appearance", symptoms__ALIKE=0)
def a_few_dark_images_pass_for_twins(rng):
    return dark_and_twinned(rng, 40)


@scene("collapse, appearance", symptoms__ALIKE=1)
def darkness_does_not_explain_many_twins(rng):
    return dark_and_twinned(rng, 150)


@scene("missing_modes", missing_modes__STARVED_WITHIN=0)
def other_garments_stray_to_the_rim_of_the_lost_coats(rng):
    x, classes = zoo.features(datasets.images("spare")[:2100]), datasets.labels("spare")[:2100]
    return x[:1000], x[1000:][classes[1000:] != 4]


@scene("imbalance, only gross")
def a_few_samples_crowd_one_of_many_modes(rng):
    return modes(rng, [25] * 40), modes(rng, [30] + [1] * 39)


@scene("low_fidelity, missing_modes", __init____SPOILT=0)
def a_little_junk_does_not_hide_most_of_a_ring(rng):
    angles = rng.uniform(0, 2 * np.pi, (2, 400)) / [[1], [2]]
    x, y = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    return x, np.r_[y[20:], rng.normal(0, 0.3, (20, 2))]


@scene("low_fidelity", collapse__OUTSIDE=np.inf)
def samples_on_a_line_that_are_only_far_away(rng):
    return rng.normal(size=(300, 1)), rng.normal(10, 1, (300, 1))


@scene("repeats", evidence__ROUNDING=0, repeats__MOST_SHARE=0)
def a_repeat_is_exact_but_for_rounding(rng):
    return even(rng), twinned(rng, even(rng), 16, 1e-6)


@scene("collapse", repeats__MOST_SHARE=1)
def one_sample_for_a_third_of_them_is_no_accident(rng):
    return even(rng), even(rng, 300)[np.r_[:300, [0] * 150]]


@scene("", repeats__LEAST_SHARE=0, collapse__LEAST_SHARE=0, __init____SHARED=0)
def a_few_repeats_among_thousands(rng):
    x, y = even(rng, 3000), twinned(rng, even(rng, 3000), 20, 0)
    y[100:105] = x[:5]
    return x, y


@scene("", repeats__TIMES=0, collapse__ODDS=0)
def real_data_repeats_itself_nearly_as_much(rng):
    return twinned(rng, even(rng, 2000), 150, 0), twinned(rng, even(rng, 2000), 280, 0)


@scene("collapse", collapse__TWIN=0)
def near_twins(rng):
    return even(rng), twinned(rng, even(rng), 100, 0.2)


@scene("collapse", collapse__CROWDED=0)
def a_dozen_tight_clumps(rng):
    return even(rng), even(rng)[:12].repeat(30, axis=0) + rng.normal(0, 0.1, (360, 16))


@scene("low_diversity", collapse__CROWDED=1, collapse__TWIN=1)
def a_narrow_cloud_has_no_twins(rng):
    return even(rng), even(rng, spread=0.5)


@scene("twin in their own", remoteness__CLUMPED=-1)
def every_real_point_thrice(rng):
    return even(rng, 200).repeat(3, axis=0), even(rng, 600)


@scene("low_fidelity, twin in their own", remoteness__TWINS=0)
def real_twins_do_not_hide_outliers(rng):
    return even(rng, 200).repeat(2, axis=0), np.r_[even(rng, 300), even(rng, 100, spread=3)]


@scene("twin in their own")
def a_third_of_the_real_set_in_clumps_of_ten(rng):
    return np.r_[even(rng, 20).repeat(10, axis=0), even(rng)], even(rng, 600)


@scene("also in the real set", __init____SHARED=1)
def samples_from_the_real_set(rng):
    return (x := even(rng)), np.r_[x[:100], even(rng, 300)]


@scene("low_fidelity", remoteness__MARKS={0.9: 0.1, 0.5: 0.5})
def one_wild_sample_in_twenty(rng):
    return even(rng, 600), np.r_[even(rng, 570), rng.normal(0, 9, (30, 16))]


@scene("low_fidelity", remoteness__MARKS={0.99: 0.02})
def a_step_that_the_real_outliers_overshadow(rng):
    return np.r_[even(rng), rng.normal(0, 9, (8, 16))], even(rng, spread=1.3)


@scene("", remoteness__MARKS={0.99: 0, 0.9: 0, 0.5: 0})
def a_trivial_step_in_a_large_set(rng):
    return even(rng, 3000), even(rng, 3000, spread=1.03)


@scene("imbalance")
def more_of_a_sparse_mode_is_not_low_fidelity(rng):
    spread = [1.6] + [1] * 9
    return modes(rng, [50] * 10, spread), modes(rng, [230] + [30] * 9, spread)


@scene("low_fidelity", low_fidelity__CONFIRMED=0)
def noisy_garments_lie_beside_the_odd_real_ones(rng):
    return zoo.features(zoo.reference(200)), zoo.features(zoo.add_noise(zoo.fresh(200), 0.07))


@scene("", low_diversity__NARROW=1)
def a_trivial_narrowing_in_many_dimensions(rng):
    return even(rng, width=500), even(rng, width=500, spread=0.98)


@scene("low_fidelity", low_diversity__LOPSIDED=-1)
def a_narrow_cloud_in_the_wrong_place(rng):
    return even(rng), even(rng, spread=0.8) + 1.2


@scene("low_diversity", low_diversity__NARROW_OVERALL=0)
def a_narrowing_in_two_dimensions(rng):
    return rng.normal(size=(800, 2)), rng.normal(0, 0.65, (800, 2))


@scene("", low_diversity__NARROW_OVERALL=1)
def a_slight_one(rng):
    return rng.normal(size=(6000, 2)), rng.normal(0, 0.89, (6000, 2))


@scene("low_fidelity", symptoms__MOST=1)
def good_samples_of_one_kind_among_junk(rng):
    return even(rng, 600), np.r_[modes(rng, [250] + [0] * 9), even(rng, 350, spread=2)]


@scene("missing_modes", shown=lambda row: row < 50)
def cells_that_cut_a_mode_in_many_dimensions_are_not_missing(rng):
    return modes(rng, [50] * 10, width=600), modes(rng, [0] + [50] * 9, width=600)


@scene("missing_modes", missing_modes__STARVED=0)
def a_mode_with_a_few_strays(rng):
    return modes(rng, [200] * 10), modes(rng, [38] + [220] * 9)


@scene("imbalance", missing_modes__STARVED=0.7, imbalance__SURPLUS=9)
def modes_that_are_only_scarce(rng):
    return modes(rng, [200] * 10), modes(rng, [70] * 3 + [255] * 7)


@scene("imbalance", missing_modes__THINNED=1)
def one_mode_crowds_out_the_rest(rng):
    return modes(rng, [60] * 10), modes(rng, [492] + [12] * 9)


@scene("missing_modes", groups__MOST_GROUPS=2, groups__GROUP_SIZE=1000)
def most_modes_lost(rng):
    return modes(rng, [60] * 10), modes(rng, [1] * 6 + [150] * 4)


@scene("missing_modes, only gross")
def lost_modes_in_a_small_set(rng):
    return modes(rng, [10] * 10), modes(rng, [0] * 2 + [10] * 8)


@scene("", missing_modes__LEAST_SHARE=0)
def a_lost_mode_of_one_in_a_hundred(rng):
    return modes(rng, [30] + [300] * 9), modes(rng, [0] + [300] * 9)


@scene("low_diversity", missing_modes__TROUBLED={0.02: 0.07})
def a_small_group_emptied_beside_another_fault(rng):
    return modes(rng, [30] + [70] * 9), modes(rng, [0] + [70] * 9, 0.7)


@scene("low_diversity", missing_modes__TROUBLED={0.15: 0.6})
def a_group_thinned_beside_another_fault(rng):
    return modes(rng, [200] * 10), modes(rng, [50] * 2 + [240] * 8, 0.7)


@scene("low_diversity, missing_modes", missing_modes__TROUBLED={0.08: 0})
def a_narrowing_does_not_hide_lost_modes(rng):
    return even(rng), modes(rng, [0] * 3 + [60] * 7, 0.6)


@scene("low_diversity, missing_modes", missing_modes__TROUBLED={0.08: 0.07})
def nor_does_it_hide_large_ones_that_strays_reach(rng):
    return modes(rng, [100] * 10), modes(rng, [13] * 2 + [120] * 8, 0.7)


@scene("missing_modes", missing_modes__TOGETHER=1)
def lost_modes_among_hundreds(rng):
    return modes(rng, [10] * 200), modes(rng, [0] * 80 + [17] * 120)


@scene("low_diversity", missing_modes__MOST_LOST=1)
def a_narrowing_that_spares_one_mode_is_no_hole(rng):
    return modes(rng, [50] * 10, width=64), modes(rng, [50] * 10, [1] + [0.6] * 9, width=64)


@scene("", missing_modes__TOGETHER=-1)
def scattered_real_outliers_are_no_mode(rng):
    x = even(rng, 1000)
    x[:60] += rng.normal(0, 1.5, (60, 16))
    return x, even(rng, 1000)


@scene("")
def a_mild_tilt(rng):
    return modes(rng, [200] * 10), modes(rng, [280] * 5 + [120] * 5)


@scene("", imbalance__SURELY=1)
def a_tilt_that_may_be_mild(rng):
    return modes(rng, [30] * 10), modes(rng, [75] + [25] * 9)


@scene("", imbalance__LEAST_SHARE=0)
def a_rare_mode_made_too_often(rng):
    return modes(rng, [30] + [110] * 9), modes(rng, [120] + [100] * 9)


@scene("low_diversity", imbalance__SURPLUS_IF_TROUBLED=2)
def a_tilt_beside_another_fault(rng):
    return modes(rng, [200] * 10), modes(rng, [480] * 2 + [130] * 8, 0.7)


@scene("low_fidelity", imbalance__REMOTE=1)
def junk_that_gathers_at_one_mode(rng):
    x, junk = modes(rng, [50] * 10), modes(rng, [200] + [0] * 9, 1.7)
    x[-1] += 9
    return x, np.r_[junk, even(rng, 300)]


@scene("low_fidelity, imbalance")
def outliers_do_not_hide_an_imbalance(rng):
    return even(rng, 600), np.r_[modes(rng, [270] + [30] * 9), rng.normal(0, 9, (60, 16))]


@scene("", appearance__APART=0)
def a_change_that_is_lost_among_the_images(rng):
    real = pictures(rng, 1000, 8, varied=30)
    return seen(rng, real, real + 9)


@scene("", appearance__MEASURES={k: m._replace(visible=0) for k, m in MEASURES.items()})
def a_change_too_small_to_see(rng):
    return seen(rng, pictures(rng, varied=1), pictures(rng, varied=1) + 4)


@scene("imbalance", appearance__WITHIN_GROUPS=-9)
def more_of_a_bright_mode_is_not_a_brighter_model(rng):
    counts = [30] * 10, [165] + [15] * 9
    images = [pictures(rng, 300, varied=5) + 50 * (np.arange(300) < c[0])[:, None, None, None]
              for c in counts]  # fmt: skip
    return *(modes(rng, c) for c in counts), [x.clip(0, 255).astype(np.uint8) for x in images]


@scene("appearance", appearance__GROSS=1, spoilt_alike__DAMAGES={})
def dark_images_look_alike(rng):
    return seen(rng, pictures(rng), pictures(rng) - 50, spread=0.7)


@scene("appearance, low_diversity", appearance__GROSS=0)
def slightly_dark_ones_do_not(rng):
    return seen(rng, real := pictures(rng), real - 13, spread=0.7)


@scene("repeats", pixels__FLAT=-1)
def blank_frames_of_many_greys(rng):
    generated = pictures(rng)
    generated[:20] = rng.integers(60, 160, (20, 1, 1, 1)) + rng.integers(2, size=(20, 16, 16, 1))
    return seen(rng, pictures(rng), generated)


@scene("", pixels__LEAST_SIDE=0)
def four_pixels_a_side_are_no_picture(rng):
    return seen(rng, pictures(rng, side=4), pictures(rng, side=4) - 50)


def labelled(rng, wrong, n=1000):
    labels = np.arange(n) % 10
    predicted = [np.where(np.arange(n) < errors, 9 - labels, labels) for errors in (50, 50 + wrong)]
    return even(rng, n), even(rng, n), (None, None), (labels, labels), predicted


@scene("wrong_class")
def a_third_of_the_labels_ignored(rng):
    return labelled(rng, 300)


@scene("", wrong_class__LEAST_SHARE=0)
def a_probe_that_errs_a_little_more(rng):
    return labelled(rng, 60)


def table(rng):
    return rng.normal(size=(600, 6)) * [1000, 1000, 1, 1, 1, 1]


@scene("low_fidelity, decide every distance", columns__UNHEARD=0)
def small_columns_zeroed(rng):
    return table(rng), table(rng) * [1, 1, 1, 1, 0, 0]


@scene("decide every distance", columns__APART=0)
def small_columns_a_little_off(rng):
    return table(rng), table(rng) + 0.55


def records(rng, n=600):
    """An income, and columns that it drowns: a coin, a constant and an age."""
    columns = (
        rng.normal(3e4, 1e4, n),
        0.1 + rng.integers(2, size=n),
        [0.1] * n,
        rng.normal(40, 9, n),
    )
    return np.column_stack(columns)


@scene("low_fidelity, decide every distance", columns__APART=0.3)
def a_coin_always_falls_one_way(rng):
    return records(rng), records(rng) * [1, 0, 1, 1] + [0, 0.1, 0, 0]


@scene("low_fidelity, decide every distance")
def a_constant_column_has_another_value(rng):
    return records(rng), records(rng) + np.eye(4)[2]


@scene("decide every distance")
def a_table_is_stored_in_float32(rng):
    return records(rng), records(rng).astype(np.float32)


@scene("Outliers can", __init____WILD=np.inf)
def one_sample_has_exploded(rng):
    return even(rng), even(rng) * np.where(np.arange(400) == 7, 100, 1)[:, None]


@scene("", columns__MOST=0)
def one_small_column(rng):
    return rng.normal(size=(2, 300, 6)) * [1, 1, 1, 1, 1, 0.01]


@cache
def built(name):
    return case_of(*SCENES[name][0](np.random.default_rng(0)))


@pytest.mark.parametrize("name", SCENES)
def test_the_scene_gets_its_diagnosis(name):
    assert verdict(name) == SCENES[name][1]


@pytest.mark.parametrize(
    ("name", "threshold"), [(name, key) for name, each in SCENES.items() for key in each[2]]
)
def test_and_loses_it_without_the_threshold(name, threshold, monkeypatch):
    home, _, constant = threshold.rpartition("__")
    value = getattr(MODULES[home], constant)
    for module in MODULES.values():
        if module is MODULES[home] or (
            constant in imported(module) and vars(module)[constant] is value
        ):
            monkeypatch.setattr(module, constant, SCENES[name][2][threshold])
    assert verdict(name) != SCENES[name][1]


@cache
def defined(module):
    return set(re.findall(r"^([A-Z_]+) = [\d{]", inspect.getsource(module), re.MULTILINE))


def imported(module):
    return vars(module).keys() - defined(module)


def test_a_wholly_local_yardstick_undercounts_noisy_garments(monkeypatch):
    case = built("noisy_garments_lie_beside_the_odd_real_ones")
    share = findings.diagnose(case).findings[0].share
    monkeypatch.setattr(findings, "LOCAL", 1)
    assert findings.diagnose(case).findings[0].share < share - 0.05


def test_neighbours_even_out_the_cells_of_one_mode(monkeypatch):
    case = built("cells_that_cut_a_mode_in_many_dimensions_are_not_missing")

    def uneven():
        everyone = (np.ones(len(s.features), bool) for s in (case.real, case.generated))
        tally = MODULES["groups"].share_out(case, *everyone, 30)[0]
        return np.sum(np.abs(np.log(tally.served[tally.real[50:]] + 1e-9)) > np.log(1.5))

    before = uneven()
    monkeypatch.setattr(MODULES["groups"], "EVEN", 1)
    assert uneven() > before


def test_the_share_is_a_number_where_spoilt_samples_leave_most_groups_empty():
    rng = np.random.default_rng(0)
    case, rows = case_of(even(rng), even(rng)), np.arange(400)

    def tally(cells):
        got = np.bincount(cells, minlength=10)
        return MODULES["groups"].Tally(rows % 10, cells, np.full(10, 40), got, got / 40, None)

    finding = MODULES["missing_modes"].missing_modes(case, tally(rows % 2), tally(rows % 8))
    assert finding.share == pytest.approx(0.8)


def test_a_shared_flaw_is_counted_in_the_samples_that_have_it(monkeypatch):
    rng, module = np.random.default_rng(0), MODULES["shared_flaw"]
    y = even(rng, spread=0.7)
    y[:300, 0] += 5
    case, everyone = case_of(even(rng), y), np.ones(400, bool)
    far = MODULES["remoteness"].remoteness(case.real_neighbors, case.nearest_real)
    share, rows = module.set_apart(case, everyone, module.BEYOND)
    assert share == pytest.approx(0.75, abs=0.05) and np.mean(rows < 300) > 0.95
    monkeypatch.setattr(MODULES["low_fidelity"], "BEYOND", 0.02)
    assert MODULES["low_fidelity"].low_fidelity(case, far, everyone).share != pytest.approx(
        share, abs=0.05
    )


def test_the_probe_accuses_by_chance_no_more_often_than_its_level(monkeypatch):
    module = MODULES["shared_flaw"]
    monkeypatch.setattr(module, "LEVEL", 0.05)
    monkeypatch.setattr(module, "LEAST_SHARE", 0)
    cases = (case_of(*np.random.default_rng(i).normal(size=(2, 60, 30))) for i in range(200))
    assert np.mean([module.set_apart(c, np.ones(60, bool), 0.9)[0] > 0 for c in cases]) <= 0.05


def test_every_threshold_has_a_scene():
    thresholds = {f"{home}__{name}" for home, m in MODULES.items() for name in defined(m) - BUDGETS}
    elsewhere = {"low_fidelity__LOCAL", "groups__EVEN", "shared_flaw__BEYOND"}
    assert thresholds - elsewhere == {key for s in SCENES.values() for key in s[2]}
