package cli

import (
	"encoding"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A fieldValue collects what the user typed for one field. It is converted
// only after parsing, when -C has said where relative paths start.
type fieldValue struct {
	field porcelain.Field
	texts []string
}

func (v *fieldValue) String() string { return "" }

func (v *fieldValue) Set(text string) error {
	if !v.field.Split {
		v.texts = append(v.texts, text)
		return nil
	}
	for part := range strings.SplitSeq(text, ",") {
		v.texts = append(v.texts, strings.TrimSpace(part))
	}
	return nil
}

// Type is the placeholder that help shows after the flag.
func (v *fieldValue) Type() string {
	switch element := v.field.Element(); {
	case element.Kind() == reflect.Bool:
		return "bool"
	case element == reflect.TypeFor[work.File]():
		return "FILE"
	case element == reflect.TypeFor[work.Path]():
		return "PATH"
	case element == reflect.TypeFor[work.Duration]():
		return "TIME"
	case element == reflect.TypeFor[work.Size]():
		return "SIZE"
	case v.field.Enum != nil:
		return "WORD"
	case v.field.IsText():
		return "TEXT"
	}
	return "N"
}

func (v *fieldValue) addTo(command *cobra.Command) {
	// The flag library reads a back-quoted word as the placeholder.
	usage := strings.ReplaceAll(v.field.Usage(), "`", "'")
	if v.field.Type.Kind() == reflect.Slice {
		usage += " (repeatable)"
	}
	flag := command.Flags().VarPF(v, v.field.Flag, v.field.Short, usage)
	if v.Type() == "bool" {
		flag.NoOptDefVal = "true"
	}
	if v.field.Enum != nil {
		_ = command.RegisterFlagCompletionFunc(v.field.Flag, cobra.FixedCompletions(v.field.Enum, cobra.ShellCompDirectiveNoFileComp))
	}
}

func (v *fieldValue) store(input any, dir string) error {
	target := v.field.In(input)
	for _, text := range v.texts {
		item := target
		if target.Kind() == reflect.Slice {
			target.Set(reflect.Append(target, reflect.Zero(v.field.Element())))
			item = target.Index(target.Len() - 1)
		}
		if err := v.convert(item, text, dir); err != nil {
			return err
		}
	}
	return nil
}

func (v *fieldValue) convert(target reflect.Value, text, dir string) (err error) {
	if !utf8.ValidString(text) {
		return object.Invalidf("%q is not UTF-8", text).WithRemedy("set your terminal's encoding to UTF-8")
	}
	switch typed := target.Addr().Interface().(type) {
	case *work.Path:
		*typed = work.Path(absolute(text, dir))
		return nil
	case *work.File:
		typed.Name = text
		if typed.Data, err = readFile(absolute(text, dir)); !v.field.Raw {
			typed.Data = plaintext.Decode(typed.Data)
		}
		return err
	case encoding.TextUnmarshaler:
		return typed.UnmarshalText([]byte(text))
	}
	switch {
	case target.Kind() == reflect.String:
		target.SetString(text)
	case target.Kind() == reflect.Bool:
		var truth bool
		truth, err = strconv.ParseBool(text)
		target.SetBool(truth)
	case target.CanFloat():
		var number float64
		number, err = strconv.ParseFloat(text, 64)
		target.SetFloat(number)
	default:
		var number int64
		number, err = strconv.ParseInt(text, 10, target.Type().Bits())
		target.SetInt(number)
	}
	if err != nil {
		return object.Invalidf("%q is not a valid %s", text, v.field.Flag).WithRemedy("give %s", v.field.Help)
	}
	return nil
}

func absolute(path, dir string) string {
	if path == "" || path == "-" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func readFile(path string) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
	}
	data, err := io.ReadAll(io.LimitReader(file, porcelain.MaxFileInput+1))
	if len(data) > porcelain.MaxFileInput {
		return nil, object.Errorf(object.BadInput, object.CodeLimit, "%s is over the limit of %d MiB", path, porcelain.MaxFileInput>>20).
			WithRemedy("split it, or check that it is the file you meant")
	}
	return data, err
}
