package index

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"os"
	"slices"
)

// A segment is an immutable hash table from names to the files that hold them:
//
//	file count, bucket count
//	for each bucket, where its postings end and their checksum
//	a checksum of all that
//	postings: a name's hash, then a file's slot and Flags in 16 bits
const (
	headerSize  = 8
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
	// place is the file's slot, above the flags.
	place uint16
}

type segment struct {
	data    io.ReaderAt
	buckets []byte
	// files holds the snapshot's number of the file in each slot, or -1.
	files []int32
	// buffer serves every look-up.
	buffer []byte
}

func encodeSegment(files int, postings []posting) []byte {
	buckets := 1 << bits.Len(uint(len(postings)/bucketLoad))
	mask := uint32(buckets - 1)
	tableEnd := headerSize + buckets*bucketSize
	out := make([]byte, tableEnd+crc32.Size+len(postings)*postingSize)
	table, body := out[headerSize:], out[tableEnd+crc32.Size:]

	next := make([]int, buckets+1)
	for _, p := range postings {
		next[p.hash&mask+1] += postingSize
	}
	for b := range buckets {
		next[b+1] += next[b]
	}
	for _, p := range postings {
		at := body[next[p.hash&mask]:]
		le.PutUint32(at, p.hash)
		le.PutUint16(at[4:], p.place)
		next[p.hash&mask] += postingSize
	}
	start := 0
	for b, end := range next[:buckets] {
		le.PutUint32(table[b*bucketSize:], uint32(end))
		le.PutUint32(table[b*bucketSize+4:], crc32.ChecksumIEEE(body[start:end]))
		start = end
	}
	le.PutUint32(out, uint32(files))
	le.PutUint32(out[4:], uint32(buckets))
	le.PutUint32(out[tableEnd:], crc32.ChecksumIEEE(out[:tableEnd]))
	return out
}

// openSegment returns nil if the file is gone or damaged.
func openSegment(path string) *segment {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	size, _ := file.Seek(0, io.SeekEnd) // no size is too small a size
	s := decodeSegment(file, size)
	if s == nil {
		_ = file.Close() // it was only read
	}
	return s
}

// decodeSegment reads a segment's table. It returns nil if that is damaged.
func decodeSegment(data io.ReaderAt, size int64) *segment {
	header := make([]byte, headerSize)
	_, err := data.ReadAt(header, 0)
	tableEnd := headerSize + int64(le.Uint32(header[4:]))*bucketSize
	if err != nil || tableEnd > size {
		return nil
	}
	table := make([]byte, tableEnd+crc32.Size)
	if _, err := data.ReadAt(table, 0); err != nil || crc32.ChecksumIEEE(table[:tableEnd]) != le.Uint32(table[tableEnd:]) {
		return nil
	}
	return &segment{data: data, buckets: table[headerSize:tableEnd], files: slices.Repeat([]int32{-1}, int(le.Uint32(header)))}
}

func (s *segment) close() {
	if s == nil {
		return
	}
	if file, ok := s.data.(io.Closer); ok {
		_ = file.Close() // it was only read
	}
}

// bucket returns the postings among which those of a hash lie. They are valid until the next call.
func (s *segment) bucket(hash uint32) (postings []byte, intact bool) {
	at := int(hash) & (len(s.buckets)/bucketSize - 1) * bucketSize
	start, end := 0, int(le.Uint32(s.buckets[at:]))
	if at > 0 {
		start = int(le.Uint32(s.buckets[at-bucketSize:]))
	}
	s.buffer = slices.Grow(s.buffer[:0], end-start)[:end-start]
	n, _ := s.data.ReadAt(s.buffer, int64(headerSize+len(s.buckets)+crc32.Size+start)) // n tells of a failure
	if n < len(s.buffer) || crc32.ChecksumIEEE(s.buffer) != le.Uint32(s.buckets[at+4:]) {
		return nil, false
	}
	return s.buffer, true
}
