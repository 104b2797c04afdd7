title: Three tests under a delayed effect
aims: Compare the power of three one-sided tests when treatment acts only after a delay, as in the example study of SimNPH (Fellinger and Klinglmüller).
scenarios: [delayed]
n: 600
sweep:
  median: [12, 18, 24]
  delay: [0, 2, 4, 6, 8, 10]
  hr: 0.7
  accrual: 6
replicates: 1500
alpha: 0.025
primary: reject
methods:
  LogRank: {defaults: [LogRank], alternative: benefit}
  ModestlyWeighted: {defaults: [ModestlyWeighted], t_star: 24, alternative: benefit}
  MaxCombo: {defaults: [MaxCombo], weights: [[0, 0], [0, 1], [1, 0]], alternative: benefit}
labels: {LogRank: Log-rank, ModestlyWeighted: Modestly weighted, delay: Delay (months)}
claims:
  published_power:
    statement: The power of each test agrees with the published figures.
    figure: simnph-power
    rests_on: [continuous_time]
    measure: reject
    where: {n: 600, hr: 0.7, accrual: 6}
    published:
      source: the example study of SimNPH 0.5.9, by Fellinger and Klinglmüller.
      replicates: 1500
      columns: [delay, median]
      methods: [LogRank, ModestlyWeighted, MaxCombo]
      rows:
        - [0, 12, 0.9633, 0.9447, 0.9527]
        - [2, 12, 0.8913, 0.8973, 0.9]
        - [4, 12, 0.7647, 0.8227, 0.8087]
        - [6, 12, 0.6267, 0.7447, 0.7313]
        - [8, 12, 0.486, 0.6527, 0.6207]
        - [10, 12, 0.358, 0.5553, 0.5133]
        - [0, 18, 0.968, 0.9593, 0.9613]
        - [2, 18, 0.934, 0.9327, 0.9127]
        - [4, 18, 0.872, 0.9073, 0.894]
        - [6, 18, 0.794, 0.8553, 0.8347]
        - [8, 18, 0.6867, 0.7773, 0.7513]
        - [10, 18, 0.578, 0.71, 0.688]
        - [0, 24, 0.97, 0.9693, 0.9593]
        - [2, 24, 0.9453, 0.9487, 0.9247]
        - [4, 24, 0.9, 0.9127, 0.8933]
        - [6, 24, 0.8553, 0.8973, 0.872]
        - [8, 24, 0.7853, 0.848, 0.808]
        - [10, 24, 0.7273, 0.8073, 0.774]
