# SPDX-License-Identifier: GPL-2.0-only
project: str = "uncore-pmu"
html_show_copyright: bool = False
highlight_language: str = "none"
