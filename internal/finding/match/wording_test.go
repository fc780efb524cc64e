package match

import (
	"math"
	"slices"
	"testing"
)

const (
	nilUser = "Nil dereference when findUser fails. findUser returns nil for an unknown id, " +
		"and the handler reads user.Name without a check, so it panics."
	nullUser = "Missing null guard after findUser. For unknown ids the result is null, " +
		"and reading user.Name crashes the handler."
	injection = "SQL injection in findUser. The id is concatenated into the query, so a crafted value dumps the table."
)

func TestSame(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       bool
	}{
		{"paraphrase", nilUser, nullUser, true},
		{"another bug in the same call", nilUser, injection, false},
		{"naming style", "max_retry_count is never reset", "maxRetryCount is never reset", true},
		{"another name", "The error from closeFile is ignored", "The error from syncFile is ignored", false},
		{"another quoted name", "`a` is used before it is checked for nil", "`b` is used before it is checked for nil", false},
		{"other figures", "The retry delay changed from 30 to 50 seconds",
			"Retry delay is changed from 10 to 20 seconds by mistake", false},
		{"other line numbers", "The retry delay is ignored at lines 10 and 12", "The retry delay is ignored in a.go:11", true},
		{"other errors", "floor in itemKey raises NameError: math is not imported",
			"floor in itemKey raises TypeError on a datetime", false},
		{"Chinese paraphrase", "用户为空时没有检查，导致程序崩溃", "没有检查用户为空，程序崩溃", true},
		{"Chinese, unrelated", "用户为空时没有检查", "查询语句存在注入风险", false},
		{"nothing to go on", "it is", "it is", false},
		{"empty", "", "", false},
	} {
		if got := NewWording(c.a).Same(NewWording(c.b)); got != c.want {
			t.Errorf("%s: Same = %v, at score %.2f", c.name, got, NewWording(c.a).Score(NewWording(c.b)))
		}
	}
}

func TestParts(t *testing.T) {
	for word, want := range map[string][]string{
		"parseHTTPHeader": {"parse", "http", "header"},
		"__max_size2":     {"max", "size", "2"},
		"id为空值x":          {"id", "为空", "空值", "x"},
	} {
		if got := appendParts(nil, word); !slices.Equal(got, want) {
			t.Errorf("%s has parts %q", word, got)
		}
	}
}

func FuzzScore(f *testing.F) {
	f.Add(nilUser, nullUser)
	f.Add("`_`\xff", "空")
	f.Fuzz(func(t *testing.T, a, b string) {
		score, reversed := NewWording(a).Score(NewWording(b)), NewWording(b).Score(NewWording(a))
		if !(score >= 0 && score <= 1) || math.Abs(score-reversed) > 1e-9 {
			t.Errorf("scores %v and %v", score, NewWording(b).Score(NewWording(a)))
		}
		if text := NewWording(a); len(text.terms) > 0 && text.Score(text) < 0.999 {
			t.Errorf("scores %v with itself", text.Score(text))
		}
	})
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		NewWording(nilUser)
	}
}

func BenchmarkSame(b *testing.B) {
	t, u := NewWording(nilUser), NewWording(nullUser)
	for b.Loop() {
		t.Same(u)
	}
}
