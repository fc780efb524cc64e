package match

import (
	"cmp"
	"math"
	"slices"

	"gainsay/internal/text"
)

// Threshold is the least score of two wordings of one problem. It is a little
// above the fitted one, since a wrong merge costs more than a missed one.
const Threshold = 0.41

// maxBytes is how much of a wording is read. Later words would weigh next to nothing.
const maxBytes = 4 << 10

// Weights says how much each word of a text counts.
type Weights struct {
	// HalfAt is the number of words after which a word counts half.
	HalfAt float64
	// Repeat is the gain of a term for each factor of e in its count.
	Repeat float64
	// Part is the weight of each word inside a name such as getUser. The whole name weighs 1.
	Part float64
	// Clash multiplies the score if the texts give different figures, and again if they name different errors.
	Clash float64
}

// Fitted is the weights that New uses.
var Fitted = Weights{HalfAt: 15, Repeat: 0.3, Part: 0.5, Clash: 0.5}

// Wording is a wording prepared for many comparisons. The zero Wording is like no other.
type Wording struct {
	// terms is sorted by hash, and its weights have length 1.
	terms []term
	clash float64
}

type term struct {
	hash   uint64
	weight float64
	kind   kind
}

// kind is what a term is. One that is used in several ways has the highest.
type kind uint8

const (
	prose kind = iota
	// code is a name from the code, or a part of one.
	code
	// figure is a number other than a line's.
	figure
	// errorName is a name such as TypeError.
	errorName
	kinds
)

// NewWording prepares s.
func NewWording(s string) Wording { return Fitted.NewWording(s) }

// NewWording prepares s with other weights than the fitted ones.
func (w Weights) NewWording(s string) Wording {
	all := w.terms(text.Clip(s, maxBytes))
	slices.SortFunc(all, func(a, b term) int { return cmp.Compare(a.hash, b.hash) })
	terms, squares := all[:0], 0.0
	for len(all) > 0 {
		t, count := all[0], 1
		for ; count < len(all) && all[count].hash == t.hash; count++ {
			t.weight, t.kind = max(t.weight, all[count].weight), max(t.kind, all[count].kind)
		}
		if count > 1 {
			t.weight *= 1 + w.Repeat*math.Log(float64(count))
		}
		squares += t.weight * t.weight
		terms, all = append(terms, t), all[count:]
	}
	for i := range terms {
		terms[i].weight /= math.Sqrt(squares)
	}
	return Wording{terms, w.Clash}
}

// Score is from 0 for unrelated wordings to 1 for equal ones.
func (t Wording) Score(u Wording) float64 {
	var cosine float64
	var onlyT, onlyU, shared [kinds]int
	for a, b := t.terms, u.terms; len(a)+len(b) > 0; {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].hash < b[0].hash:
			onlyT[a[0].kind]++
			a = a[1:]
		case len(a) == 0 || b[0].hash < a[0].hash:
			onlyU[b[0].kind]++
			b = b[1:]
		default:
			cosine += a[0].weight * b[0].weight
			shared[max(a[0].kind, b[0].kind)]++
			a, b = a[1:], b[1:]
		}
	}
	if onlyT[figure] > 0 && onlyU[figure] > 0 {
		cosine *= t.clash
	}
	if onlyT[errorName] > 0 && onlyU[errorName] > 0 && shared[errorName] == 0 {
		cosine *= t.clash
	}
	// One sentence with another name in it is the same mistake made twice.
	if onlyT[code] > 0 && onlyU[code] > 0 && onlyT[prose]+onlyU[prose] <= 1 {
		return cosine * Threshold
	}
	return min(cosine, 1)
}

// Same reports whether t and u describe the same problem.
func (t Wording) Same(u Wording) bool { return t.Score(u) >= Threshold }
