"""The model of unusual_days.pig: a station's temperature as one sine wave over the year."""

from __future__ import annotations

import pickle

from pigkit import outputSchema, warn

try:
    import numpy as np
    import pandas as pd
    from sklearn.linear_model import LinearRegression
except ImportError as error:
    raise ImportError(f"{error}. This job needs: pip install pandas scikit-learn") from None


def _season(times: pd.Series) -> np.ndarray:
    """Each time as a point on the year's circle, so that December lies beside January."""
    angle = 2 * np.pi * times.dt.dayofyear.to_numpy() / 365.25
    return np.column_stack([np.sin(angle), np.cos(angle)])


@outputSchema("model:bytearray")
def train(days: pd.DataFrame) -> bytes | None:
    if days.time.dt.month.nunique() < 12:
        warn("a station is left out, as it lacks readings in some month")
        return None
    return pickle.dumps(LinearRegression().fit(_season(days.time), days.temperature_c))


@outputSchema("usual_c:double", batch=True, untyped="bytes")
def usual(models: pd.Series, times: pd.Series) -> np.ndarray:
    """A batch may hold the days of several stations, so each model predicts its own rows."""
    seasons, predicted = _season(times), np.empty(len(times))
    for model, rows in models.groupby(models).indices.items():
        predicted[rows] = pickle.loads(model).predict(seasons[rows])
    return predicted
