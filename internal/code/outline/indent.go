package outline

import (
	"strings"

	"gainsay/internal/code/diff"
)

// level is a definition whose end has not been seen yet.
type level struct {
	symbol int
	column int
	local  bool
}

// indented reads languages in which a definition ends where the indentation does.
func (p *parser) indented() {
	var open []level
	decorated := -1
	for i := 0; i < len(p.toks); {
		next := p.logicalLine(i)
		start := int(p.toks[i].start)
		column := start - strings.LastIndexByte(p.src[:start], '\n')
		open = p.closeLevels(open, i, column)

		var s scope
		if len(open) > 0 {
			parent := open[len(open)-1]
			s = scope{place: codeBody, local: parent.local}
			if owner := p.Symbols[parent.symbol]; owner.Kind == Type {
				s.place, s.owner = typeBody, owner.Name
			}
		}
		if decorated < 0 {
			decorated = i
		}
		if d := p.declareLine(s); d.Kind != 0 {
			last := int(p.toks[next-1].line)
			d.Span = diff.Span{Start: int(p.toks[decorated].lead), End: last + 1}
			d.Head, d.Body, d.Local, d.Bases = int(p.toks[d.name].line), last, s.local, p.bases(d)
			if d.Kind != Block {
				p.toks[d.name].role = defining
			}
			if d.Kind != Value {
				open = append(open, level{len(p.Symbols), column, s.local || d.Kind != Type})
			}
			p.Symbols = append(p.Symbols, d.Symbol)
		}
		if p.kind(0) != '@' || p.lang.syntax == ruby {
			decorated = -1
		}
		i = next
	}
	for _, l := range open {
		p.Symbols[l.symbol].Span.End = int(p.toks[len(p.toks)-1].line) + 1
	}
}

// logicalLine collects the parts of the line that starts at token i, and returns where the next one starts.
func (p *parser) logicalLine(i int) int {
	p.parts = p.parts[:0]
	for i < len(p.toks) && (len(p.parts) == 0 || !p.toks[i].first) {
		p.parts = append(p.parts, i)
		if p.toks[i].kind == '{' && (p.lang.syntax == rough || p.lang.syntax == ruby && p.kindAt(i-1) == word) {
			i++ // a block, whose lines may define something
		} else {
			i = p.after(i)
		}
	}
	return i
}

// closeLevels ends the definitions that the line starting at token i lies outside of, or is the last of.
func (p *parser) closeLevels(open []level, i, column int) []level {
	for len(open) > 0 && column <= open[len(open)-1].column {
		top, last := open[len(open)-1], i-1
		if column == top.column && p.lang.syntax != python {
			switch p.text(i) {
			case "rescue", "ensure", "else", "{":
				return open
			case "end", "}":
				last = i
			}
		}
		p.Symbols[top.symbol].Span.End = int(p.toks[last].line) + 1
		open = open[:len(open)-1]
	}
	return open
}

func (p *parser) declareLine(s scope) declaration {
	switch p.lang.syntax {
	case python:
		return p.declarePython(s)
	case ruby:
		return p.declareRuby(s)
	}
	return p.declareRough(s)
}

func (p *parser) declarePython(s scope) declaration {
	switch p.word(0) {
	case "def":
		return p.named(1, Func, s)
	case "async":
		if p.word(1) == "def" {
			return p.named(2, Func, s)
		}
	case "class":
		return p.named(1, Type, s)
	case "import", "from":
		p.importPython()
	case "type":
		return p.named(1, Type, s)
	case "else", "try", "except", "finally":
	default:
		if s.place == topLevel && (p.kind(1) == '=' || p.kind(1) == ':') {
			return p.named(0, Value, s)
		}
	}
	return declaration{}
}

func (p *parser) declareRuby(s scope) declaration {
	n := btoi(p.word(1) == "def")
	switch first := p.word(n); {
	case first == "def":
		if p.kind(n+2) == '.' {
			n += 2
		}
		if p.kind(n+1) != word && n+1 < len(p.parts) {
			return block("def "+p.text(p.parts[n+1]), p.parts[n+1])
		}
		return p.named(n+1, Func, s)
	case first == "class" || first == "module":
		for p.kind(n+2) == scoped {
			n += 2
		}
		return p.named(n+1, Type, s)
	case first == "":
	case !s.local && p.kind(1) == '=' && first[0] <= 'Z':
		return p.named(0, Value, s)
	case p.word(len(p.parts)-1) == "do" && len(p.parts) > 2 && (p.kind(1) == quoted || p.says(3, "describe")):
		return block(p.label(p.parts[0], p.parts[len(p.parts)-1]-1), p.parts[0])
	}
	return declaration{}
}

// declareRough guesses at a definition in a language that has no reader of its own.
func (p *parser) declareRough(s scope) declaration {
	for n := 0; p.kind(n) == word; n++ {
		switch p.word(n) {
		case "func", "fn", "function", "def", "defp", "defmacro", "sub", "proc":
			for (p.kind(n+2) == '.' || p.kind(n+2) == ':') && p.kind(n+4) == '(' {
				n += 2
			}
			return p.named(n+1, Func, s)
		case "class", "struct", "enum", "protocol", "trait", "interface", "object", "contract", "defmodule":
			if p.word(n+1) != "func" {
				return p.named(n+1, Type, s)
			}
		}
	}
	name := p.find(0, '(', '=', '.') - 1
	if p.kind(name+1) == '(' && p.kind(len(p.parts)-1) == '{' && !s.local && !isControl(p.word(0)) && !isControl(p.word(name)) {
		return p.named(name, Func, s)
	}
	return declaration{}
}
