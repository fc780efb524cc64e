package secret

import "strings"

const (
	// KindPrivateKey is the Kind of a private key.
	KindPrivateKey = "private key"
	// kindKeyRow marks each line of a private key after its first.
	kindKeyRow = "row of a private key"
)

const (
	// keyRow is the least base64 that is taken for a row of a key without a closer look.
	keyRow = 40
	// shortestKey is the size in base64 of an Ed25519 key in PKCS #8.
	shortestKey = 64
	// maxKeyGap is how many lines with no base64 may lie between a header and its body.
	maxKeyGap = 5
)

// privateKey is the state between a key's header and the end of its body.
type privateKey struct {
	open bool
	gap  int
	// size counts the body so far, and first is the index of its first hit.
	size, first int
}

// keyHeader starts a key if the word line[start:end] is part of a PEM, PGP or PuTTY header.
func (s *scanner) keyHeader(start, end int) {
	before := s.line[max(0, start-24):start]
	pem := strings.HasPrefix(s.line[end:], " KEY") && strings.Contains(before, "BEGIN ") && !strings.HasSuffix(before, "END ")
	if pem || start == 0 && s.line[start:end] == "Private-Lines" {
		s.key = privateKey{open: true}
		s.keyBody(end)
	}
}

// keyLine reads a line that follows a key's header, and closes the key if it is no part of it.
func (s *scanner) keyLine() {
	if s.keyBody(0) || strings.TrimSpace(s.line) == "" {
		return
	}
	s.key.gap++
	if s.key.size > 0 || s.key.gap > maxKeyGap {
		s.key.open = false
	}
}

// keyBody masks from the first row of base64 in line[from:] to the last, and
// reports whether there was one. The code around a string literal stays.
func (s *scanner) keyBody(from int) bool {
	line := s.line
	if n := strings.Index(line[from:], "BEGIN "); n >= 0 {
		line = line[:from+n]
	}
	if n := strings.Index(line[from:], "-END "); n >= 0 {
		line, s.key.open = line[:from+n], false
	}
	start, end, size := -1, 0, s.key.size
	for i := from; i < len(line); i++ {
		if line[i] == '\\' {
			i++
			continue
		}
		row := line[i : i+run(line[i:], "+/=")]
		switch {
		case len(row) >= keyRow && count(row, digit)+count(row, upper) > len(row)/4:
		case (size > 0 || random(row)) && lastRow(line[:i], row, line[i+len(row):]):
		default:
			i += max(len(row)-1, 0)
			continue
		}
		if start < 0 {
			start = i
		}
		end, size = i+len(row), size+len(row)
		i = end - 1
	}
	if start < 0 {
		return false
	}
	kind := kindKeyRow
	if s.key.size == 0 {
		kind, s.key.first = KindPrivateKey, len(s.hits)
	}
	s.add(start, end, kind, false)
	s.key.size = size
	s.hits[s.key.first].certain = size >= shortestKey
	return true
}

// lastRow reports whether row, which is short, stands alone on its line or in its string.
func lastRow(before, row, after string) bool {
	if count(row, alnum) == 0 {
		return false
	}
	if strings.HasSuffix(row, "=") && len(row)%4 == 0 {
		return true
	}
	opens := before == "" || hasSuffix(before, " ", "\t", `"`, "'", `\n`, `\`)
	return opens && (after == "" || hasPrefix(after, `"`, "'", `\`, "--", " --"))
}
