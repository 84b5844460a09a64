"""Summaries, sentences, plots and reports of conditional fits."""

from logitkit.present.cautions import separation_caution as separation_caution
from logitkit.present.conditional.summary import association_section as association_section
