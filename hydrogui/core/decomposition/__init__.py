"""VMD, EMD and CEEMDAN."""

lazy from hydrogui.core.decomposition.methods import Decomposition, ceemdan, decompose, emd, vmd
lazy from hydrogui.core.decomposition.settings import (
    DEFAULT_MODE_COUNT,
    PARAMETER_RANGES,
    CeemdanVariant,
    DecompositionEngine,
    DecompositionMethod,
    DecompositionSettings,
    DecompositionTuning,
    Initialization,
    ParameterSource,
    SeriesView,
    validate_choice,
)
lazy from hydrogui.core.decomposition.spectra import MAX_OVERLAP, spectra_of
lazy from hydrogui.core.decomposition.station import (
    PreparedSeries,
    StationDecomposition,
    decompose_prepared,
    decompose_station,
    prepare_series,
)
lazy from hydrogui.core.decomposition.suggestion import Suggestion, suggest
lazy from hydrogui.core.decomposition.tuning import resolve_vmd_settings
lazy from hydrogui.core.decomposition.windows import window_ends

__all__ = ["ceemdan", "emd", "spectra_of", "suggest", "vmd", "window_ends"]  # the names that the manual documents
