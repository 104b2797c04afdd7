# Times R's side of trials.py. Each line of output is: name, seconds of processor time, answer.
suppressMessages({
  library(rpact)
  library(survival)
})

report <- function(name, count, work) {
  seconds <- system.time(answer <- work())[["user.self"]]
  cat(name, seconds / count, answer, "\n")
}

power_of <- function(n, trials) {
  rate <- log(2) / 12
  getSimulationSurvival(
    getDesignGroupSequential(kMax = 1, alpha = 0.025),
    piecewiseSurvivalTime = c(0, 4), lambda2 = c(rate, rate), lambda1 = c(rate, 0.7 * rate),
    dropoutRate1 = 0.5, dropoutRate2 = 0.5, dropoutTime = 120,
    accrualTime = c(0, 6), maxNumberOfSubjects = n, plannedEvents = 0.75 * n,
    directionUpper = FALSE, maxNumberOfIterations = trials, seed = 1
  )$overallReject
}
invisible(power_of(200, 10))
for (n in c(200, 600, 2400)) report(paste0("trial_", n), 3000, function() power_of(n, 3000))

one_replicate <- function() {
  treated <- rbinom(300, 1, 0.5)
  time <- (rexp(300) / (0.1 * exp(-0.5 * treated)))^(1 / 1.5)
  y <- Surv(pmin(time, 5), time < 5)
  survreg(y ~ treated, dist = "exponential")
  survreg(y ~ treated, dist = "weibull")
  coef(coxph(y ~ treated))
}
set.seed(1)
report("morris", 500, function() mean(replicate(500, one_replicate())))

for (law in c("weibull", "lognormal")) {
  fit <- function() coef(survreg(Surv(rfstime, status) ~ hormon, gbsg, dist = law))[["hormon"]]
  report(law, 200, function() replicate(200, fit())[1])
}
