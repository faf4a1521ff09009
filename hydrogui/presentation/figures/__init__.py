"""Figures for print. The renderer is imported lazily, because matplotlib loads slowly."""

lazy from hydrogui.presentation.figures.description import Figure, Heatmap, Panel, Stack
lazy from hydrogui.presentation.figures.rendering import RenderedFigure, render_figure
lazy from hydrogui.presentation.figures.settings import FIGURE_FORMATS, FONT_SIZE_RANGE, WIDTH_RANGE, FigureSettings
