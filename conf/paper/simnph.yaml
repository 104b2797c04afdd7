authors: Fellinger and Klinglmüller
citation: Fellinger and Klinglmüller, SimNPH 0.5.9, an R package. Its example study of a delayed effect.
position: 4
studies: [delayed_effect]
figures: [simnph-power]
assumptions:
  continuous_time:
    statement: Times are continuous here. The original rounds them to days.
