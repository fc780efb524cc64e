package main

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/finding/match"
)

// wording ranks the pairs by gainsay's scorer.
func (d dataset) wording(w match.Weights) ranking {
	texts := make([]match.Wording, len(d.rows))
	for i, r := range d.rows {
		texts[i] = w.NewWording(r.Text)
	}
	return rank(d.pairs, func(p pair) float64 { return texts[p.a].Score(texts[p.b]) })
}

// tfidf ranks the pairs by the cosine of their lower-case words, with smoothed
// document frequencies from every pull request but heldOut.
func (d dataset) tfidf(heldOut string) ranking {
	vectors := make([]map[string]float64, len(d.rows))
	frequency, documents := map[string]float64{}, 0.0
	for i, r := range d.rows {
		vectors[i] = map[string]float64{}
		for word := range strings.FieldsFuncSeq(strings.ToLower(r.Text), separatesWords) {
			vectors[i][word]++
		}
		if r.PR != heldOut {
			documents++
			for word := range vectors[i] {
				frequency[word]++
			}
		}
	}
	words, lengths := make([][]string, len(d.rows)), make([]float64, len(d.rows))
	for i, vector := range vectors {
		words[i] = slices.Sorted(maps.Keys(vector)) // a fixed order makes the sums repeatable
		for _, word := range words[i] {
			vector[word] *= 1 + math.Log((1+documents)/(1+frequency[word]))
			lengths[i] = math.Hypot(lengths[i], vector[word])
		}
	}
	return rank(d.pairs, func(p pair) (cosine float64) {
		for _, word := range words[p.a] {
			cosine += vectors[p.a][word] * vectors[p.b][word]
		}
		return cosine / max(1, lengths[p.a]*lengths[p.b])
	})
}

func separatesWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
