package backend

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzStream checks that an answer does not depend on how the network cuts it up.
func FuzzStream(f *testing.F) {
	f.Add(": ping\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
	f.Add(`{"choices":[{"message":{"content":[{"type":"text","text":"a"}]}}]}`)
	f.Add(`{"message":{"content":"a","thinking":"b"}}` + "\n" + `{"done":true,"done_reason":"stop"}`)
	f.Add(`{"error":{"message":"busy","code":429}}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, read := range []chunkReader{readChatChunk, readOllamaChunk} {
			receive := func(from io.Reader) (content string, failed bool) {
				d := &draft{progress: func(string) {}}
				err := readChunks(bufio.NewReader(from), func(chunk []byte) error { return read(d, chunk) })
				return d.content.String(), err != nil
			}
			whole, wholeFailed := receive(strings.NewReader(body))
			pieced, piecedFailed := receive(iotest.OneByteReader(strings.NewReader(body)))
			if whole != pieced || wholeFailed != piecedFailed {
				t.Errorf("whole: %q, failed %t; byte by byte: %q, failed %t", whole, wholeFailed, pieced, piecedFailed)
			}
		}
	})
}
