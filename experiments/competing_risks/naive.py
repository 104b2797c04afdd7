from scipy import stats


def one_minus_kaplan_meier(sample, horizon):
    times = stats.CensoredData.right_censored(sample.time, ~sample.event)
    return {"incidence": stats.ecdf(times).cdf.evaluate(horizon)}
