package rl

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func (e *exporter) writeSchemas() error {
	for _, f := range families {
		schema, err := jsonschema.ForType(reflect.TypeOf(f.record).Elem(), nil)
		if err != nil {
			return err
		}
		schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", f.name
		schema.Description = fmt.Sprintf("Input: %s. Target: %s.", f.input, f.target)
		schema.Properties["family"].Enum = []any{f.name}
		for _, split := range splits {
			schema.Properties["split"].Enum = append(schema.Properties["split"].Enum, string(split))
		}
		schema.Properties["trust"].Properties["basis"].Enum = []any{string(KernelChecked), string(Reviewed), string(Asserted), string(Derived), string(Recorded)}
		if err := e.folder.WriteJSON("schemas/"+f.name+".schema.json", schema); err != nil {
			return err
		}
	}
	return nil
}

// cardHeader is the metadata that the datasets library reads.
type cardHeader struct {
	PrettyName string       `yaml:"pretty_name"`
	Tags       []string     `yaml:"tags"`
	Configs    []cardConfig `yaml:"configs,omitempty"`
	// Info declares each column's type, which an empty list would not reveal.
	Info []cardInfo `yaml:"dataset_info,omitempty"`
}

type cardConfig struct {
	Name  string     `yaml:"config_name"`
	Files []cardFile `yaml:"data_files"`
}

type cardFile struct {
	Split Split  `yaml:"split"`
	Path  string `yaml:"path"`
}

type cardInfo struct {
	Name     string    `yaml:"config_name"`
	Features []feature `yaml:"features"`
}

type feature struct {
	Name   string    `yaml:"name"`
	Type   string    `yaml:"dtype,omitempty"`
	Struct []feature `yaml:"struct,omitempty"`
	// List is a type's name, or the features of a struct.
	List any `yaml:"list,omitempty"`
}

var columnTypes = map[reflect.Kind]string{reflect.String: "string", reflect.Int: "int64", reflect.Bool: "bool"}

func featuresOf(record reflect.Type) []feature {
	var features []feature
	for _, field := range reflect.VisibleFields(record) {
		if field.Anonymous {
			continue
		}
		f := feature{Name: field.Tag.Get("json"), Type: columnTypes[field.Type.Kind()]}
		switch {
		case f.Type != "":
		case field.Type.Kind() == reflect.Struct:
			f.Struct = featuresOf(field.Type)
		case field.Type.Elem().Kind() == reflect.Struct:
			f.List = featuresOf(field.Type.Elem())
		default:
			f.List = columnTypes[field.Type.Elem().Kind()]
		}
		features = append(features, f)
	}
	return features
}

func (e *exporter) writeCard(counts map[shard]int, options Options) error {
	header := cardHeader{PrettyName: "Tasks from the release " + e.Tag, Tags: []string{"lean4", "mathematics", "theorem-proving"}}
	var table, empty strings.Builder
	for _, f := range families {
		config := cardConfig{Name: f.name}
		fmt.Fprintf(&table, "| %s | %s | %s |", f.name, f.input, f.target)
		for _, split := range splits {
			s := shard{f.name, split}
			if fmt.Fprintf(&table, " %d |", counts[s]); counts[s] > 0 {
				config.Files = append(config.Files, cardFile{split, s.path()})
			}
		}
		table.WriteString("\n")
		if len(config.Files) == 0 {
			fmt.Fprintf(&empty, "- `%s` is empty. It needs %s.\n", f.name, f.source)
			continue
		}
		header.Configs = append(header.Configs, config)
		header.Info = append(header.Info, cardInfo{f.name, featuresOf(reflect.TypeOf(f.record).Elem())})
	}
	metadata, err := yaml.Marshal(header)
	if err != nil {
		return err
	}
	cutoff := "No cut-off date was set."
	if !options.Cutoff.IsZero() {
		cutoff = "Every group with a record dated " + options.Cutoff.Format(time.DateOnly) + " or later is held out."
	}
	var licenses strings.Builder
	for _, license := range slices.Sorted(maps.Keys(e.licenses)) {
		fmt.Fprintf(&licenses, "- %s: %d\n", license, e.licenses[license])
	}
	return e.folder.WriteFile("README.md", fmt.Appendf(nil, cardText, metadata, e.Origin.Release, e.Caveat(), table.String(), empty.String(), cutoff, licenses.String()))
}

const cardText = "---\n%s---\n" + `
# Tasks from a release of mathematical claims

Made by mcl from the release %s. %s

    datasets.load_dataset("PATH/TO/THIS/FOLDER", "proof_generation")

| Family | Input | Target | train | validation | test | heldout |
|---|---|---|---:|---:|---:|---:|
%s
%s
Other columns may give the target away, so show a model only the input columns.
The schemas folder has a JSON Schema for each family.

## Scoring

Put a model's Lean file in the proof column of a prompt, obligation, proof_generation
or proof_repair record, and run:

    mcl check --batch FILE.jsonl

## Trust

trust.basis says what stands behind a target:

- kernel_checked: Lean's kernel accepted it. Whether the statement says what the claim says is trust.fidelity.
- reviewed: a trusted reviewer who did not write it accepted it.
- asserted: someone recorded the relation or wrote the text, and nothing checks it.
- derived: a fixed rule computed it from asserted relations. It settles no open problem.
- recorded: the events of a run say so. They are unsigned; mcl verify replay RUN repeats them.

## Splits

Records joined by dependency, equivalence, source, family, proof or benchmark share
a group, and a group lies in one split. leakage.json lists each join. %s

## Licences

Each record names its licence and authors. The number of records under each:

%s`
