package secret

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// cues rule out most words at once. Each noun of hintOf, and each field that holds a name, has one in it, or else "pw".
const cues = "pas psk sec tok key aut cre sal pep sig coo ses mne nam iab env"

// alphabet lets a scan find words and their cues with two look-ups for each byte.
type alphabet struct {
	// code is the place of a letter in the alphabet, 27 for any other byte of a word, and otherwise 0.
	code [256]uint8
	// third has for the codes of two letters a bit for each code that makes a cue of them.
	third [32 * 32]uint32
}

var theAlphabet = sync.OnceValue(func() *alphabet {
	var a alphabet
	for c := range byte(utf8.RuneSelf) {
		if letter(c) {
			a.code[c] = c & 31
		} else if wordByte(c) {
			a.code[c] = 27
		}
	}
	for cue := range strings.FieldsSeq(cues) {
		a.third[int(a.code[cue[0]])*32+int(a.code[cue[1]])] |= 1 << a.code[cue[2]]
	}
	for first := range 32 {
		a.third[first*32+int(a.code['p'])] |= 1 << a.code['w']
	}
	return &a
})

// nextWord returns the first word of line[from:], which is empty if there is none, and whether it has a cue.
func (a *alphabet) nextWord(line string, from int) (start, end int, cued bool) {
	for start = from; start < len(line) && a.code[line[start]] == 0; {
		start++
	}
	var pair, found uint32
	for end = start; end < len(line) && a.code[line[end]] != 0; end++ {
		code := uint32(a.code[line[end]]) % 32
		found |= a.third[pair] >> code
		pair = (pair*32 + code) % (32 * 32)
	}
	return start, end, found&1 != 0
}
