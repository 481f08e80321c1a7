"""Figures for papers, as SVG, PDF or PNG. Matplotlib is imported only when one is drawn."""
