package index

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
)

// A segment is an immutable hash table from names to the files that hold them:
//
//	magic, file count, bucket count, checksum of the next two parts
//	for each file, its Key
//	for each bucket, where its postings end and their checksum
//	postings: a name's hash, then a file number and Flags in 16 bits
const (
	// magic ends in a version. Raise it when the layout changes, or what outline counts as a name.
	magic       = "gsnames4"
	headerSize  = len(magic) + 12
	keySize     = 8
	bucketSize  = 8
	postingSize = 6
	flagBits    = 3

	maxFiles = 1 << (16 - flagBits)
	// maxPostings bounds the memory that building one segment takes.
	maxPostings = 1 << 19
	// bucketLoad is about how many postings one look-up reads.
	bucketLoad = 128
)

var le = binary.LittleEndian

type posting struct {
	hash uint32
	// place is the file's number within the segment, above the flags.
	place uint16
}

type segment struct {
	data    io.ReaderAt
	size    int64
	keys    []byte
	buckets []byte
	// path is empty for a segment in memory.
	path string
	// files maps the segment's numbers to the snapshot's, or to -1.
	files []int32
}

func encode(keys []Key, postings []posting) []byte {
	buckets := 1 << bits.Len(uint(len(postings)/bucketLoad))
	mask := uint32(buckets - 1)
	table := headerSize + len(keys)*keySize
	body := table + buckets*bucketSize
	out := make([]byte, body+len(postings)*postingSize)

	next := make([]int, buckets+1)
	for _, p := range postings {
		next[p.hash&mask+1] += postingSize
	}
	for b := range buckets {
		next[b+1] += next[b]
	}
	for _, p := range postings {
		at := out[body+next[p.hash&mask]:]
		le.PutUint32(at, p.hash)
		le.PutUint16(at[4:], p.place)
		next[p.hash&mask] += postingSize
	}
	start := 0
	for b, end := range next[:buckets] {
		le.PutUint32(out[table+b*bucketSize:], uint32(end))
		le.PutUint32(out[table+b*bucketSize+4:], crc32.ChecksumIEEE(out[body+start:body+end]))
		start = end
	}
	for i, key := range keys {
		le.PutUint64(out[headerSize+i*keySize:], uint64(key))
	}
	counts := out[copy(out, magic):]
	le.PutUint32(counts, uint32(len(keys)))
	le.PutUint32(counts[4:], uint32(buckets))
	le.PutUint32(counts[8:], crc32.ChecksumIEEE(out[headerSize:body]))
	return out
}

// decode reads a segment's tables. It returns nil if they are damaged or of another version.
func decode(data io.ReaderAt, size int64) *segment {
	header := make([]byte, headerSize)
	if _, err := data.ReadAt(header, 0); err != nil || string(header[:len(magic)]) != magic {
		return nil
	}
	counts := header[len(magic):]
	keys, buckets := int64(le.Uint32(counts))*keySize, le.Uint32(counts[4:])
	length := keys + int64(buckets)*bucketSize
	if bits.OnesCount32(buckets) != 1 || length > size {
		return nil
	}
	tables := make([]byte, length)
	if _, err := data.ReadAt(tables, int64(headerSize)); err != nil || crc32.ChecksumIEEE(tables) != le.Uint32(counts[8:]) {
		return nil
	}
	return &segment{data: data, size: size, keys: tables[:keys], buckets: tables[keys:]}
}

// lookup calls found for each posting of a hash. It reports false if the segment is damaged.
func (s *segment) lookup(hash uint32, found func(file int32, flags Flags)) bool {
	at := int(hash) & (len(s.buckets)/bucketSize - 1) * bucketSize
	start, end := int64(0), int64(le.Uint32(s.buckets[at:]))
	if at > 0 {
		start = int64(le.Uint32(s.buckets[at-bucketSize:]))
	}
	if start >= end || end > s.size {
		return start == end
	}
	postings := make([]byte, end-start)
	_, err := s.data.ReadAt(postings, int64(headerSize+len(s.keys)+len(s.buckets))+start)
	if err != nil || crc32.ChecksumIEEE(postings) != le.Uint32(s.buckets[at+4:]) {
		return false
	}
	for ; len(postings) >= postingSize; postings = postings[postingSize:] {
		if le.Uint32(postings) != hash {
			continue
		}
		place := le.Uint16(postings[4:])
		if n := int(place >> flagBits); n < len(s.files) && s.files[n] >= 0 {
			found(s.files[n], Flags(place&(1<<flagBits-1)))
		}
	}
	return true
}
