"""The warning that a fit gives as it is returned."""

import warnings

from logitkit.base.errors import SeparationWarning
from logitkit.estimate.fit import Fitted
from logitkit.present.cautions import separation_caution


def warn_of_separation(fit: Fitted) -> Fitted:
    """Call this from the public function, so that the warning points at the user's line."""
    if message := separation_caution(fit):
        warnings.warn(message, SeparationWarning, stacklevel=3)
    return fit
