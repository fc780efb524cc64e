package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tailscale/hujson"

	"gainsay/internal/code/pattern"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// node is one JSON value. The functions in this file turn nodes into checked
// settings; their errors say what to write instead.
type node = hujson.ValueTrimmed

func describe(n node) string {
	if literal, ok := n.(hujson.Literal); ok {
		return text.Clip(string(literal), 60)
	}
	if n.Kind() == '[' {
		return "a list"
	}
	return "an object"
}

func expected(what string, n node) error {
	return fmt.Errorf("write %s, not %s", what, describe(n))
}

// scalar returns a string's content, or a number or boolean as it is written.
func scalar(n node) string {
	literal, _ := n.(hujson.Literal)
	return strings.TrimSpace(literal.String())
}

// unset reports whether n is null or "", which leave a setting as it was.
func unset(n node) bool { return n.Kind() == 'n' || n.Kind() == '"' && scalar(n) == "" }

func asText(n node) (string, error) {
	if n.Kind() != '"' {
		return "", expected("text in double quotes", n)
	}
	return scalar(n), nil
}

func asBool(n node) (bool, error) {
	word := strings.ToLower(scalar(n))
	if word != "true" && word != "false" {
		return false, expected("true or false", n)
	}
	return word == "true", nil
}

func between(least, most int) func(node) (int, error) {
	return func(n node) (int, error) {
		f, err := strconv.ParseFloat(scalar(n), 64)
		if err != nil || f != math.Trunc(f) || f < float64(least) || f > float64(most) {
			return 0, expected(fmt.Sprintf("a whole number from %d to %d", least, most), n)
		}
		return int(f), nil
	}
}

func oneOf[T ~string](choices ...T) func(node) (T, error) {
	return func(n node) (T, error) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
			if fold(scalar(n)) == fold(names[i]) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%w%s", expected("one of "+strings.Join(names, ", "), n), suggest(scalar(n), names))
	}
}

// listOf reads a list, or one item on its own. The result is never nil.
func listOf[T any](item func(node) (T, error)) func(node) ([]T, error) {
	return func(n node) ([]T, error) {
		elements := []hujson.Value{{Value: n}}
		if array, ok := n.(*hujson.Array); ok {
			elements = array.Elements
		}
		list := make([]T, 0, len(elements))
		for _, element := range elements {
			if unset(element.Value) {
				continue
			}
			value, err := item(element.Value)
			if err != nil {
				return nil, err
			}
			list = append(list, value)
		}
		return list, nil
	}
}

func asSeverities(n node) ([]finding.Severity, error) {
	list, err := listOf(oneOf(finding.Severities...))(n)
	slices.SortFunc(list, func(a, b finding.Severity) int { return a.Rank() - b.Rank() })
	return slices.Compact(list), err
}

func asPattern(n node) (string, error) {
	if _, err := asText(n); err != nil {
		return "", err
	}
	p := n.(hujson.Literal).String() // a trailing space may be escaped
	_, err := pattern.Compile([]string{p})
	return p, err
}

func asDuration(n node) (Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(scalar(n), " ", "")))
	if err != nil || d <= 0 || d > 24*time.Hour {
		return 0, expected(`a time with its unit, such as "90s" or "10m", up to "24h"`, n)
	}
	return Duration(d), nil
}

// plain reports whether s holds only ASCII letters, digits and the given
// marks, and cannot be taken for a flag.
func plain(s, marks string) bool {
	return s != "" && len(s) <= 256 && s[0] != '-' && !strings.ContainsFunc(s, func(r rune) bool {
		allowed := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(marks, r)
		return r > unicode.MaxASCII || !allowed
	})
}

func asModel(n node) (string, error) {
	if n.Kind() != '"' || !plain(scalar(n), "-_.:/@+~[]") || scalar(n)[0] == '@' {
		return "", expected("a model's name, of letters, digits and -_.:/@+~[] with no - or @ first", n)
	}
	return scalar(n), nil
}

// asEffort takes any word, since each vendor has its own levels and adds more.
func asEffort(n node) (string, error) {
	if n.Kind() != '"' || !plain(scalar(n), "-_") {
		return "", expected("one word, such as low, medium, high or xhigh", n)
	}
	return fold(scalar(n)), nil
}

func asName(n node) (string, error) {
	if n.Kind() != '"' || !plain(scalar(n), "-_.:") {
		return "", expected("one reviewer's name, of letters, digits and -_.:", n)
	}
	return Canonical(scalar(n)), nil
}

// The errors below leave the value out, because it may hold a secret.

func asCommand(n node) ([]string, error) {
	form := errors.New(`write a list of the program and each argument, such as ["my-reviewer", "--json"]; no shell reads it`)
	array, ok := n.(*hujson.Array)
	if !ok {
		return nil, form
	}
	var command []string
	for i, element := range array.Elements {
		literal, ok := element.Value.(hujson.Literal)
		if !ok || literal.Kind() == 'n' || i == 0 && unset(literal) || strings.Contains(literal.String(), "\x00") {
			return nil, form
		}
		command = append(command, literal.String())
	}
	return command, nil
}

func asURL(n node) (string, error) {
	u, err := url.Parse(scalar(n))
	if err != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) || u.Hostname() == "" {
		return "", errors.New(`write an address that starts with http:// or https://, such as "http://localhost:8080/v1"`)
	}
	return scalar(n), nil
}

func asEnvName(n node) (string, error) {
	name := strings.TrimPrefix(scalar(n), "$")
	likeKey := len(name) >= 24 && name != strings.ToUpper(name) && strings.ContainsAny(name, "0123456789")
	if n.Kind() != '"' || !plain(name, "_") || unicode.IsDigit(rune(name[0])) || likeKey {
		return "", errors.New(`write the name of the variable that holds the key, such as "OPENAI_API_KEY", never the key itself`)
	}
	return name, nil
}

func asHeaders(n node) (map[string]string, error) {
	object, ok := n.(*hujson.Object)
	if !ok {
		return nil, errors.New(`write each header with the variable that holds its value, as in {"api-key": "AZURE_KEY"}`)
	}
	headers := map[string]string{}
	for _, m := range object.Members {
		if !plain(scalar(m.Name.Value), "-_") {
			return nil, errors.New("write a header's name with letters, digits and -_ alone")
		}
		variable, err := asEnvName(m.Value.Value)
		if err != nil {
			return nil, err
		}
		headers[scalar(m.Name.Value)] = variable
	}
	return headers, nil
}
