authors: Morris, White and Crowther (2019)
citation: Morris, White and Crowther (2019), Statistics in Medicine 38, 2074-2102. The R example that accompanies it.
position: 3
studies: [morris_tutorial]
figures: [morris-bias, morris-zip]
