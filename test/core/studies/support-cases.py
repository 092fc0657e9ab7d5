"""Prints support-cases.json: seeded cases with the answers of SciPy.

pip install scipy; python support-cases.py > support-cases.json; npm run format
"""

import json
from fractions import Fraction

import numpy as np
import scipy
from scipy import integrate, stats

random = np.random.default_rng(1)
LABELS = ["gained", "lost", "sharpened", "unchanged"]


def label(c0, n0, c1, n1, epsilon):
    before, after = Fraction(2 * c0 + 1, 2 * n0 + 2), Fraction(2 * c1 + 1, 2 * n1 + 2)
    was, now = before >= Fraction(str(epsilon)), after >= Fraction(str(epsilon))
    if was != now:
        return "gained" if now else "lost"
    return "sharpened" if now and after - before > Fraction(1, 10) else "unchanged"


def change(c0, n0, c1, n1, epsilon):
    before, after = stats.beta(c0 + 0.5, n0 - c0 + 0.5), stats.beta(c1 + 0.5, n1 - c1 + 0.5)
    gained, lost = before.cdf(epsilon) * after.sf(epsilon), before.sf(epsilon) * after.cdf(epsilon)
    density = lambda rate: before.pdf(rate) * after.sf(rate + 0.1)
    sharpened = integrate.quad(density, epsilon, 0.9, points=np.linspace(epsilon, 0.9, 60), limit=500)[0]
    split = stats.hypergeom(n0 + n1, c0 + c1, n1)
    shuffles = [(label(c0 + c1 - c, n0, c, n1, epsilon), split.pmf(c)) for c in range(n1 + 1)]
    return {
        "counts": [c0, n0, c1, n1],
        "epsilon": epsilon,
        "label": label(c0, n0, c1, n1, epsilon),
        "posterior": [gained, lost, sharpened, 1 - gained - lost - sharpened],
        "noise": [sum(chance for found, chance in shuffles if found == name) for name in LABELS],
    }


def drawn(n0, n1):
    rate = random.random() ** 3
    later = np.clip(rate + random.normal(0.08, 0.08), 0, 1)
    return change(int(random.binomial(n0, rate)), n0, int(random.binomial(n1, later)), n1, 0.05)


def tail(size):
    chances = np.round(random.random(size) ** 2, 3).tolist()
    count = int(random.integers(1, size + 1))
    return {"chances": chances, "count": count, "p": stats.poisson_binom(chances).pmf(range(count, size + 1)).sum()}


def advantages(size):
    rewards = [0, 1, *(random.integers(0, 9, size - 2) / 8).tolist()]
    return {"rewards": rewards, "expected": stats.zscore(rewards, ddof=1).tolist()}


edges = [(0, 10, 0, 10, 0.05), (0, 10, 3, 10, 0.05), (8, 10, 10, 10, 0.05), (1, 29, 4, 29, 0.05), (0, 600, 60, 600, 0.001)]
sizes = [(10, 10), (16, 16), (64, 64), (12, 400), (400, 12), (2000, 2000)]
cases = {
    "madeWith": f"SciPy {scipy.__version__}",
    "changes": [change(*edge) for edge in edges] + [drawn(*size) for size in sizes for _ in range(3)],
    "tails": [tail(size) for size in [1, 3, 8, 20]],
    "advantages": [advantages(size) for size in [2, 5, 8]],
}
print(json.dumps(cases))
