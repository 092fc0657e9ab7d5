"""Prints reference-cases.json: seeded cases with the answers of SciPy and statsmodels.

pip install scipy statsmodels; python reference-cases.py > reference-cases.json; npm run format
"""

import itertools
import json

import numpy as np
import scipy
import statsmodels.api as statsmodels
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

random = np.random.default_rng(1)
SIDES = {"two-sided": "two-sided", "higher": "greater", "lower": "less"}


def scores(size, steps):
    return (random.integers(0, steps + 1, size) / steps).tolist()


def proportions(most):
    n, m = random.integers(1, most, 2).tolist()
    a, b = int(random.integers(0, n + 1)), int(random.integers(0, m + 1))
    level, k = float(random.choice([0.9, 0.95, 0.99])), int(random.integers(1, min(n, 8) + 1))
    return {
        "arm": {"count": a, "total": n},
        "baseline": {"count": b, "total": m},
        "level": level,
        "k": k,
        "fisher": {ours: stats.fisher_exact([[a, n - a], [b, m - b]], side).pvalue for ours, side in SIDES.items()},
        "wilson": proportion_confint(a, n, 1 - level, "wilson"),
        "clopperPearson": proportion_confint(a, n, 1 - level, "beta"),
        "newcombe": confint_proportions_2indep(a, n, b, m, method="newcomb", alpha=1 - level),
        "passAtK": stats.hypergeom.sf(0, n, a, k),
        "passHatK": stats.hypergeom.pmf(k, n, a, k),
    }


def sign_flip(differences, side, resamples=np.inf):
    return stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", alternative=side, n_resamples=resamples, rng=1, batch=5000
    ).pvalue


def paired(tasks, steps):
    baseline, arm = np.array(scores(tasks, steps)), np.array(scores(tasks, steps))
    differences = np.round(arm - baseline, 9)
    resamples = np.inf if tasks <= 16 else 200_000
    case = {
        "baseline": baseline.tolist(),
        "arm": arm.tolist(),
        "p": {ours: sign_flip(np.round(differences * steps), side, resamples) for ours, side in SIDES.items()},
        "t": stats.ttest_rel(arm, baseline).statistic,
        "student": list(stats.ttest_1samp(arm, 0).confidence_interval()),
        "bootstrap": list(stats.bootstrap((differences,), np.mean, method="percentile", rng=1).confidence_interval),
    }
    if tasks <= 12:
        kept = lambda side: lambda shift: sign_flip(differences - shift, side) - 0.0250001
        case["inverted"] = [scipy.optimize.bisect(kept(side), -2, 2, xtol=1e-9) for side in ("greater", "less")]
    return case


def stratified(tasks, steps):
    """SciPy has no stratified test, so this adds up its exact distributions for the single tasks."""
    pairs = [{side: scores(random.integers(2, 4), steps) for side in ("baseline", "arm")} for _ in range(tasks)]
    difference = lambda arm, baseline: np.mean(arm) - np.mean(baseline)
    tests = [stats.permutation_test((pair["arm"], pair["baseline"]), difference, n_resamples=np.inf) for pair in pairs]
    sums = np.array([sum(each) for each in itertools.product(*(test.null_distribution for test in tests))])
    observed = sum(test.statistic for test in tests)
    return {"pairs": pairs, "higher": np.mean(sums >= observed - 1e-9), "lower": np.mean(sums <= observed + 1e-9)}


def holm(size):
    p = np.round(random.random(size) ** 4, 4).tolist()
    rejected, adjusted, *_ = multipletests(p, 0.05, "holm")
    return {"p": p, "rejected": rejected.tolist(), "adjusted": adjusted.tolist()}


def cost_ratio(tasks):
    """The arm's coefficient in a log-linear model, with errors clustered by task."""
    baseline = np.round(random.lognormal(0, 1, tasks), 3)
    arm = np.round(baseline * random.lognormal(-1, 0.5, tasks), 3)
    design = statsmodels.add_constant(np.repeat([0, 1], tasks))
    model = statsmodels.GLM(np.concatenate([baseline, arm]), design, family=statsmodels.families.Poisson())
    clusters = {"groups": np.tile(np.arange(tasks), 2), "use_correction": False}
    fit = model.fit(cov_type="cluster", cov_kwds=clusters, tol=1e-13)
    bounds = stats.t.interval(0.95, tasks - 1, fit.params[1], fit.bse[1] * np.sqrt(tasks / (tasks - 1)))
    return {"baseline": baseline.tolist(), "arm": arm.tolist(), "expected": np.exp([fit.params[1], *bounds]).tolist()}


def gaffke(tasks):
    """The bound as it is defined, by drawing the weights."""
    values = scores(tasks, 20)
    weights = stats.dirichlet.rvs(np.ones(tasks + 1), 400_000, random)
    return {"values": values, "bounds": [np.quantile(weights @ [*values, edge], q) for edge, q in [(0, 0.025), (1, 0.975)]]}


def power(effect, deviation):
    tasks = TTestPower().solve_power(effect / deviation, alpha=0.05, power=0.8)
    return {"effect": effect, "deviation": deviation, "tasks": float(tasks)}


def betting(tasks):
    """Neither library has this test, so it is written out from its definition, and SciPy finds the bounds."""
    differences = random.choice([-1, -0.5, 0, 0.5, 1], tasks, p=[0.05, 0.1, 0.35, 0.2, 0.3])
    stakes = np.linspace(0.05, 0.95, 10)
    money = lambda shift, side: np.prod(1 + np.outer(stakes, side * (differences - shift) / (1 + side * shift)), 1).mean()
    bound = lambda side: scipy.optimize.brentq(lambda shift: money(shift, side) - 40, differences.mean(), -side * 0.99)
    return {
        "differences": differences.tolist(),
        "p": [min(1, 1 / money(0, side)) for side in (1, -1)],
        "bounds": [bound(1), bound(-1)],
    }


cases = {
    "madeWith": f"SciPy {scipy.__version__}, statsmodels {statsmodels.__version__}",
    "proportions": [proportions(most) for most in [6, 40, 2000] for _ in range(6)],
    "paired": [paired(tasks, steps) for tasks in [6, 9, 12, 16, 40] for steps in [1, 5, 1000]],
    "stratified": [stratified(tasks, steps) for tasks in [1, 2, 3, 4] for steps in [1, 4, 1000]],
    "holm": [holm(size) for size in range(1, 9)],
    "costRatio": [cost_ratio(tasks) for tasks in [2, 5, 12, 30]],
    "gaffke": [gaffke(tasks) for tasks in [2, 3, 5, 10, 30]],
    "power": [power(effect, deviation) for effect in [0.05, 0.1, 0.2] for deviation in [0.3, 0.6]],
    "betting": [betting(tasks) for tasks in [10, 25, 60]],
}
print(json.dumps(cases))
