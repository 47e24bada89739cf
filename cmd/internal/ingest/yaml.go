package ingest

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A YAMLItem is one record of a YAML file, with the lines that it was written on.
type YAMLItem struct {
	Node *yaml.Node
	Text string
}

var yamlLine = regexp.MustCompile(`^yaml: line (\d+): `)

// YAMLItems returns the records of a file: the items of its list, which may
// stand under one key, or else its documents.
func (in *Input) YAMLItems(file string) ([]YAMLItem, error) {
	text, err := in.Text(file)
	if err != nil {
		return nil, err
	}
	var items []YAMLItem
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			line, cause := 0, strings.TrimPrefix(err.Error(), "yaml: ")
			if m := yamlLine.FindStringSubmatch(err.Error()); m != nil {
				line, _ = strconv.Atoi(m[1])
				cause = err.Error()[len(m[0]):]
			}
			return nil, AtLine(line, fmt.Errorf("not valid YAML: %s", cause))
		}
		for _, node := range recordsOf(document.Content[0]) {
			if node.Tag != "!!null" {
				items = append(items, YAMLItem{Node: node})
			}
		}
	}
	lines := strings.Split(text, "\n")
	for i := range items {
		end := len(lines)
		if i+1 < len(items) {
			end = min(items[i+1].Node.Line-1, end)
		}
		if start := items[i].Node.Line - 1; start < end {
			items[i].Text = strings.TrimRight(strings.Join(lines[start:end], "\n"), " \t\n")
		}
	}
	return items, nil
}

func recordsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Content[1].Kind == yaml.SequenceNode {
		node = node.Content[1]
	}
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// A Field is one named value of a record. A list has several values.
type Field struct {
	Name   string
	Values []string
}

// maxFields bounds what aliases can multiply one record into.
const maxFields = 10000

// Fields flattens a record. A nested key is joined to its parent's with a dot.
func (item YAMLItem) Fields() ([]Field, error) {
	f := flattener{budget: maxFields, bytes: MaxRecord}
	if resolve(item.Node).Kind != yaml.MappingNode {
		return nil, errors.New("expected a record of keys and values")
	}
	return f.mapping("", resolve(item.Node))
}

type flattener struct{ budget, bytes int }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (f *flattener) mapping(prefix string, node *yaml.Node) ([]Field, error) {
	var fields, merged []Field
	seen := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		if seen[key.Value] {
			return nil, AtLine(key.Line, fmt.Errorf("the key %q appears twice", key.Value))
		}
		seen[key.Value] = true
		name, into := prefix+key.Value, &fields
		if key.Tag == "!!merge" {
			name, into = strings.TrimSuffix(prefix, "."), &merged
		}
		found, err := f.value(name, node.Content[i+1])
		if err != nil {
			return nil, err
		}
		*into = append(*into, found...)
	}
	for _, field := range merged {
		if key, _, _ := strings.Cut(strings.TrimPrefix(field.Name, prefix), "."); !seen[key] {
			fields = append(fields, field)
		}
	}
	return fields, nil
}

func (f *flattener) value(name string, node *yaml.Node) ([]Field, error) {
	node = resolve(node)
	f.bytes -= len(name) + len(node.Value)
	if f.budget--; f.budget < 0 || f.bytes < 0 {
		return nil, fmt.Errorf("the record has over %d values or %d MiB", maxFields, MaxRecord>>20)
	}
	switch {
	case node.Kind == yaml.MappingNode:
		return f.mapping(strings.TrimPrefix(name+".", "."), node)
	case node.Kind == yaml.SequenceNode:
		fields := []Field{{Name: name}}
		for _, element := range node.Content {
			found, err := f.value(name, element)
			if err != nil {
				return nil, err
			}
			if len(found) == 1 && found[0].Name == name {
				fields[0].Values = append(fields[0].Values, found[0].Values...)
			} else {
				fields = append(fields, found...)
			}
		}
		return fields, nil
	case node.Tag == "!!null":
		return []Field{{Name: name}}, nil
	}
	return []Field{{name, []string{node.Value}}}, nil
}
