package lake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// codeInvalidLakefile means that a Lake project's lakefile cannot be read.
const codeInvalidLakefile = "invalid_lakefile"

// Options returns, by name, the options that `lake lean` gives a file which is in none of the project's libraries.
func (p *Project) Options(ctx context.Context, toolchain lean.Toolchain, environ []string) (options []object.Property, err error) {
	file := filepath.Join(p.Dir, "lakefile.lean")
	text, err := readText(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		file = filepath.Join(p.Dir, "lakefile.toml")
		text, err = readText(file)
	case err == nil && !setsOptions.Match(text):
		return nil, nil
	case err == nil:
		text, err = p.translated(ctx, toolchain, environ, text)
	}
	if err == nil {
		options, err = optionsIn(text)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, object.Errorf(object.BadInput, codeInvalidLakefile, "the options in %s cannot be read: %w", file, err).
			WithRemedy("correct it, until `lake build` works in %s", p.Dir)
	}
	return options, nil
}

var (
	setsOptions  = regexp.MustCompile(`leanOptions|moreLeanArgs`)
	translations sync.Map // by toolchain, folder and text, since starting Lake is slow
)

// translated has Lake run a lakefile.lean and write it as TOML. That loads no dependency, so it fetches none.
func (p *Project) translated(ctx context.Context, toolchain lean.Toolchain, environ []string, source []byte) ([]byte, error) {
	key := [3]string{toolchain.Root, p.Dir, string(source)}
	known, _ := translations.Load(key)
	if text, ok := known.([]byte); ok {
		return text, nil
	}
	scratch, err := os.MkdirTemp("", "mcl-lake-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "lakefile.toml")
	if said, err := Command(ctx, toolchain, p.Dir, environ, "translate-config", "toml", file).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, lastLines(string(said), 5))
	}
	text, err := os.ReadFile(file)
	if err == nil {
		translations.Store(key, text)
	}
	return text, err
}

func optionsIn(lakefile []byte) ([]object.Property, error) {
	var config struct {
		Options   any      `toml:"leanOptions"`
		Arguments []string `toml:"moreLeanArgs"`
	}
	if err := toml.NewDecoder(bytes.NewReader(lakefile)).Decode(&config); err != nil {
		return nil, err
	}
	set := settings{}
	for i, argument := range config.Arguments {
		setting, isOption := strings.CutPrefix(argument, "-D")
		if name, value, ok := strings.Cut(setting, "="); ok && (isOption || i > 0 && config.Arguments[i-1] == "-D") {
			set[strings.TrimPrefix(name, "weak.")] = value
		}
	}
	if err := set.add("", config.Options); err != nil {
		return nil, err
	}
	// Every statement ends in sorry, which is a warning. Generated names depend on the other.
	delete(set, "warningAsError")
	delete(set, "Elab.async")
	var options []object.Property
	for _, name := range slices.Sorted(maps.Keys(set)) {
		options = append(options, object.Property{Name: name, Value: set[name]})
	}
	return options, nil
}

// settings holds options without the prefix weak, since the judge passes over any that a file's imports do not declare.
type settings map[string]string

// add takes leanOptions in each form that Lake does: nested tables, or a list of pairs or of tables with a name and a value.
func (s settings) add(name string, value any) (err error) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			err = errors.Join(err, s.add(strings.TrimPrefix(name+"."+key, "."), value[key]))
		}
	case []any:
		for _, item := range value {
			pair, _ := item.([]any)
			if table, ok := item.(map[string]any); ok {
				pair = []any{table["name"], table["value"]}
			}
			if name != "" || len(pair) != 2 || slices.Contains(pair, nil) {
				return fmt.Errorf("%v is not a name with a value", item)
			}
			err = errors.Join(err, s.add(fmt.Sprint(pair[0]), pair[1]))
		}
	case string, bool, int64:
		if name == "" {
			return errors.New("leanOptions is neither a table nor a list")
		}
		s[strings.TrimPrefix(name, "weak.")] = fmt.Sprint(value)
	default:
		return fmt.Errorf("%s is not a text, a whole number, true or false", name)
	}
	return err
}
