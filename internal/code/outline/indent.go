package outline

import "strings"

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

		p.scope, p.found = scope{}, declaration{}
		if len(open) > 0 {
			parent := open[len(open)-1]
			p.scope = scope{place: codeBody, local: parent.local}
			if owner := &p.Symbols[parent.symbol]; owner.Kind == Type {
				p.place, p.owner = typeBody, owner.Name
			}
		}
		if decorated < 0 {
			decorated = i
		}
		p.declareLine()
		if kind := p.found.Kind; kind != 0 {
			if kind != Value {
				open = append(open, level{len(p.Symbols), column, p.local || kind != Type})
			}
			p.record(decorated, next-1)
		}
		if p.kind(0) != '@' || p.syntax == ruby {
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
		if p.toks[i].kind == '{' && (p.syntax == rough || p.syntax == ruby && p.kindAt(i-1) == word) {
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
		if column == top.column && p.syntax != python {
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

func (p *parser) declareLine() {
	switch p.syntax {
	case python:
		p.declarePython()
	case ruby:
		p.declareRuby()
	default:
		p.declareRough()
	}
}

func (p *parser) declarePython() {
	switch p.word(0) {
	case "def":
		p.define(1, Func)
	case "async":
		if p.word(1) == "def" {
			p.define(2, Func)
		}
	case "class", "type":
		p.define(1, Type)
	case "import", "from":
		p.importPython()
	case "else", "try", "except", "finally":
	default:
		if p.place == topLevel && (p.kind(1) == '=' || p.kind(1) == ':') {
			p.define(0, Value)
		}
	}
}

func (p *parser) declareRuby() {
	n, last := btoi(p.word(1) == "def"), len(p.parts)-1
	switch first := p.word(n); {
	case first == "def":
		if p.kind(n+2) == '.' {
			n += 2
		}
		if !p.define(n+1, Func) && n < last { // an operator
			p.defineAt(p.parts[n+1], "def "+p.text(p.parts[n+1]), Block)
		}
	case first == "class" || first == "module":
		for p.kind(n+2) == scoped {
			n += 2
		}
		p.define(n+1, Type)
	case first == "":
	case !p.local && p.kind(1) == '=' && first[0] <= 'Z':
		p.define(0, Value)
	case p.word(last) == "do" && last > 1 && (p.kind(1) == quoted || p.says(3, "describe")):
		p.defineAt(p.parts[0], p.label(p.parts[0], p.parts[last]-1), Block)
	}
}

// declareRough guesses at a definition in a language that has no reader of its own.
func (p *parser) declareRough() {
	for n := 0; p.kind(n) == word; n++ {
		switch p.word(n) {
		case "func", "fn", "function", "def", "defp", "defmacro", "sub", "proc":
			for (p.kind(n+2) == '.' || p.kind(n+2) == ':') && p.kind(n+4) == '(' {
				n += 2
			}
			p.define(n+1, Func)
			return
		case "class", "struct", "enum", "protocol", "trait", "interface", "object", "contract", "defmodule":
			if p.word(n+1) != "func" {
				p.define(n+1, Type)
				return
			}
		}
	}
	name := p.find(0, '(', '=', '.') - 1
	if p.kind(name+1) == '(' && p.kind(len(p.parts)-1) == '{' && !p.local && !isControl(p.word(0)) && !isControl(p.word(name)) {
		p.define(name, Func)
	}
}
