import numpy as np


def rate_ratio(sample):
    """A method takes one sample and returns named numbers. NAME_se beside NAME gives coverage."""
    arms = [sample.treatment > 0, sample.treatment < 0]
    events = np.array([sample.event[arm].sum() for arm in arms])
    rates = events / [sample.time[arm].sum() for arm in arms]
    return {"log_hr_treated": np.log(rates[0] / rates[1]), "log_hr_treated_se": np.sqrt((1 / events).sum())}
