// Package completion writes shell completions from the command line's own
// model. The scripts are static, so completing a word starts no gainsay.
package completion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Word is something that can be typed next.
type Word struct {
	Name, Help string
	// Short is a flag's letter, or 0.
	Short rune
	// Valued is true for a flag that takes a value. Values are those that it is known to take.
	Valued bool
	Values []string
}

// Command is what can follow a path such as "gainsay assess".
type Command struct {
	Path         string
	Words, Flags []Word
}

// Commands lists node and those below it. values gives the words that a flag takes.
func Commands(node *kong.Node, values func(flag string) []string) (all []Command) {
	c := Command{Path: node.Name}
	for parent := node.Parent; parent != nil; parent = parent.Parent {
		c.Path = parent.Name + " " + c.Path
	}
	for _, f := range slices.Concat(node.AllFlags(true)...) {
		c.Flags = append(c.Flags, Word{"--" + f.Name, f.Help, f.Short, !f.IsBool(), values(f.Name)})
	}
	if len(node.Positional) > 0 && node.Positional[0].Enum != "" {
		for _, name := range node.Positional[0].EnumSlice() {
			c.Words = append(c.Words, Word{Name: name})
		}
	}
	for _, child := range node.Children {
		if !child.Hidden {
			c.Words = append(c.Words, Word{Name: child.Name, Help: child.Help})
			all = append(all, Commands(child, values)...)
		}
	}
	return append([]Command{c}, all...)
}

// Script returns the completions for bash, zsh, fish or powershell.
func Script(shell string, commands []Command) string {
	switch shell {
	case "bash":
		return bash(commands)
	case "zsh":
		return zsh(commands)
	case "fish":
		return fish(commands)
	}
	return powershell(commands)
}

// each writes the items, and joins the parts that are not empty.
func each[T any](items []T, separator string, write func(T) string) string {
	var parts []string
	for _, item := range items {
		if part := write(item); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, separator)
}

func name(w Word) string { return w.Name }

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func paths(commands []Command, separator string) string {
	return each(commands, separator, func(c Command) string { return quote(c.Path) })
}

// cases writes the arms of a case statement on "COMMAND/PREVIOUS-WORD".
func cases(commands []Command, values func([]string) string, words func(Command) string) string {
	return each(commands, "", func(c Command) string {
		return each(c.Flags, "", func(f Word) string {
			if !f.Valued {
				return ""
			}
			return fmt.Sprintf("\t%s) %s ;;\n", quote(c.Path+"/"+f.Name), values(f.Values))
		}) + fmt.Sprintf("\t%s*) %s ;;\n", quote(c.Path+"/"), words(c))
	})
}

func bash(commands []Command) string {
	return `_gainsay() {
	local at=gainsay word words='' current=$2 previous=$3
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		case "$at $word" in ` + paths(commands, " | ") + `) at="$at $word" ;; esac
	done
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	case "$at/$previous" in
` + cases(commands, func(values []string) string { return "words=" + quote(strings.Join(values, " ")) },
		func(c Command) string { return "words=" + quote(each(slices.Concat(c.Words, c.Flags), " ", name)) }) + `	esac
	COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _gainsay gainsay
`
}

func zsh(commands []Command) string {
	offer := func(words []Word) string {
		return "offers=(" + each(words, " ", func(w Word) string { return quote(w.Name + ":" + w.Help) }) + ")"
	}
	return `#compdef gainsay
_gainsay() {
	local at=gainsay word
	local -a offers
	for word in "${(@)words[2,CURRENT-1]}"; do
		case "$at $word" in ` + paths(commands, " | ") + `) at="$at $word" ;; esac
	done
	case "$at/${words[CURRENT-1]}" in
` + cases(commands, func(values []string) string { return "offers=(" + strings.Join(values, " ") + ")" },
		func(c Command) string { return offer(slices.Concat(c.Words, c.Flags)) }) + `	esac
	_describe gainsay offers || _files
}
if [[ $funcstack[1] == _gainsay ]]; then _gainsay "$@"; else compdef _gainsay gainsay; fi
`
}

func fish(commands []Command) string {
	return `function __gainsay_at
	set -l at gainsay
	for word in (commandline -opc)[2..-1]
		contains -- "$at $word" ` + paths(commands, " ") + `; and set at "$at $word"
	end
	test "$at" = "$argv"
end
complete -c gainsay -f
` + each(commands, "", func(c Command) string {
		start := "complete -c gainsay -n " + quote("__gainsay_at "+c.Path)
		return each(c.Words, "", func(w Word) string { return fmt.Sprintf("%s -a %s -d %s\n", start, w.Name, quote(w.Help)) }) +
			each(c.Flags, "", func(f Word) string {
				var value string
				if len(f.Values) > 0 {
					value = " -x -a " + quote(strings.Join(f.Values, " "))
				} else if f.Valued {
					value = " -r -F"
				}
				if f.Short != 0 {
					value += " -s " + string(f.Short)
				}
				return fmt.Sprintf("%s -l %s%s -d %s\n", start, f.Name[2:], value, quote(f.Help))
			})
	})
}

func powershell(commands []Command) string {
	return `Register-ArgumentCompleter -Native -CommandName gainsay -ScriptBlock {
	param($current, $line, $cursor)
	$offers = @{
` + each(commands, "", func(c Command) string {
		entry := func(key, words string) string { return fmt.Sprintf("\t\t'%s' = '%s'\n", key, words) }
		return entry(c.Path, each(slices.Concat(c.Words, c.Flags), " ", name)) + each(c.Flags, "", func(f Word) string {
			if !f.Valued {
				return ""
			}
			return entry(c.Path+"/"+f.Name, strings.Join(f.Values, " "))
		})
	}) + `	}
	$at = 'gainsay'
	$previous = ''
	foreach ($word in $line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor }) {
		$previous = $word.Extent.Text
		if ($offers.ContainsKey("$at $previous")) { $at = "$at $previous" }
	}
	if ($offers.ContainsKey("$at/$previous")) { $at = "$at/$previous" }
	$offers[$at] -split ' ' | Where-Object { $_ -and $_.StartsWith($current) }
}
`
}
