//go:build real

package realtest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// The type codes of GGUF metadata.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

// gguf is a section of a GGUF file, and how many entries it has.
type gguf struct {
	data    []byte
	entries uint64
}

// put appends strings, lists of them, and values of a fixed size.
func (g *gguf) put(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case string:
			g.put(uint64(len(v)), []byte(v))
		case []string:
			for _, s := range v {
				g.put(s)
			}
		default:
			var err error
			if g.data, err = binary.Append(g.data, binary.LittleEndian, v); err != nil {
				panic(err)
			}
		}
	}
}

func (g *gguf) entry(values ...any) {
	g.entries++
	g.put(values...)
}

// tinyModel returns a one-layer Llama model with random weights and a token for
// each byte. It talks nonsense, but a server can load it and hold it to a schema.
func tinyModel(window uint32) []byte {
	const width, alignment = 32, 32
	const normal, unknown, control, rawByte = 1, 2, 3, 6
	tokens, kinds := []string{"<unk>", "<s>", "</s>", "▁"}, []int32{unknown, control, control, normal}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, rawByte)
	}
	vocabulary := uint64(len(tokens))

	var meta gguf
	meta.entry("general.architecture", ggufString, "llama")
	meta.entry("general.file_type", ggufUint32, uint32(0))
	meta.entry("llama.context_length", ggufUint32, window)
	meta.entry("llama.block_count", ggufUint32, uint32(1))
	meta.entry("llama.embedding_length", ggufUint32, uint32(width))
	meta.entry("llama.feed_forward_length", ggufUint32, uint32(width))
	meta.entry("llama.attention.head_count", ggufUint32, uint32(1))
	meta.entry("llama.attention.head_count_kv", ggufUint32, uint32(1))
	meta.entry("llama.attention.layer_norm_rms_epsilon", ggufFloat32, float32(1e-5))
	meta.entry("tokenizer.ggml.model", ggufString, "llama")
	meta.entry("tokenizer.ggml.tokens", ggufArray, ggufString, vocabulary, tokens)
	meta.entry("tokenizer.ggml.scores", ggufArray, ggufFloat32, vocabulary, make([]float32, vocabulary))
	meta.entry("tokenizer.ggml.token_type", ggufArray, ggufInt32, vocabulary, kinds)
	meta.entry("tokenizer.ggml.bos_token_id", ggufUint32, uint32(1))
	meta.entry("tokenizer.ggml.eos_token_id", ggufUint32, uint32(2))

	var index, weights gguf
	random := rand.New(rand.NewPCG(1, 2))
	tensors := func(shape []uint64, names ...string) {
		for _, name := range names {
			const float32Tensor = uint32(0)
			index.entry(name+".weight", uint32(len(shape)), shape, float32Tensor, uint64(len(weights.data)))
			count := uint64(1)
			for _, size := range shape {
				count *= size
			}
			for range count {
				weights.put(float32(random.NormFloat64() / 50))
			}
		}
	}
	tensors([]uint64{width, vocabulary}, "token_embd", "output")
	tensors([]uint64{width}, "output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")
	tensors([]uint64{width, width}, "blk.0.attn_q", "blk.0.attn_k", "blk.0.attn_v", "blk.0.attn_output",
		"blk.0.ffn_gate", "blk.0.ffn_up", "blk.0.ffn_down")

	var file gguf
	const version = uint32(3)
	file.put([]byte("GGUF"), version, index.entries, meta.entries, meta.data, index.data)
	file.put(make([]byte, -len(file.data)&(alignment-1)), weights.data)
	return file.data
}
