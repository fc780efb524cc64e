// Package match gives a finding its identity. It finds the code that a model
// quotes (Index, Placer), compares two findings' words (Wording), and decides
// which reports are of one problem (Merger). The same mistake in two places
// reads alike, so words alone never merge findings.
package match
