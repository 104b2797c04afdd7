"""Figures. Each kind of plot is one module, whose `draw` fills one panel."""
