package porcelain

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// A Field is one input of an action, read from a struct field's tags:
//
//	json:"dry_name"   its name; the flag is --dry-name
//	help:"…"          one line of help
//	arg:"NAME"        a positional argument; "[NAME]" is optional, "[NAME...]" takes the rest
//	required:"true"   a flag that must be given
//	flag:"tag"        another name for the flag
//	short:"o"         a one-letter flag
//	split:"true"      a list flag also splits its values at commas
//	raw:"true"        a file keeps its bytes; any other is decoded as Unicode text
//	only:"cli"        never offered to agents; only:"mcp" has no flag
//
// Its type is a string, bool, integer, [work.File], [work.Path], [object.Enum],
// [encoding.TextUnmarshaler], or a slice of one. Embedded structs add their fields.
type Field struct {
	Name, Flag, Short, Help, Arg string
	Required, Split, Raw         bool
	ForCLI, ForAgents            bool
	Type                         reflect.Type
	// Enum lists the allowed values, if the type has a closed set.
	Enum []string

	index []int
}

// MaxFileInput is the most bytes that a [work.File] may hold.
const MaxFileInput = 64 << 20

// Element returns the field's type, or for a list the type of its items.
func (f Field) Element() reflect.Type {
	if f.Type.Kind() == reflect.Slice {
		return f.Type.Elem()
	}
	return f.Type
}

// IsText reports whether each value of the field is a JSON string.
func (f Field) IsText() bool {
	element := f.Element()
	return element.Kind() == reflect.String || element == reflect.TypeFor[work.File]() ||
		reflect.PointerTo(element).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// In returns the field's place in an input made by [Action.NewInput].
func (f Field) In(input any) reflect.Value {
	return reflect.ValueOf(input).Elem().FieldByIndex(f.index)
}

func fieldsOf(input reflect.Type, parent []int) []Field {
	var fields []Field
	for i := range input.NumField() {
		member := input.Field(i)
		index := append(slices.Clone(parent), i)
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if member.Anonymous && name == "" {
			fields = append(fields, fieldsOf(member.Type, index)...)
			continue
		}
		if name == "" || name == "-" {
			continue
		}
		tag := member.Tag.Get
		field := Field{
			Name: name, Flag: cmp.Or(tag("flag"), strings.ReplaceAll(name, "_", "-")), Short: tag("short"),
			Help: tag("help"), Arg: tag("arg"), Split: tag("split") != "", Raw: tag("raw") != "", Type: member.Type, index: index,
			Required: tag("required") != "" || tag("arg") != "" && tag("arg")[0] != '[',
			ForCLI:   tag("only") != "mcp",
		}
		field.ForAgents = tag("only") != "cli" && field.Element() != reflect.TypeFor[work.Path]()
		if enum, ok := reflect.Zero(field.Element()).Interface().(object.Enum); ok {
			field.Enum = enum.Values()
		}
		fields = append(fields, field)
	}
	return fields
}

// Usage is the field's help, with the values that it allows.
func (f Field) Usage() string {
	if f.Enum == nil {
		return f.Help
	}
	return f.Help + ": " + strings.Join(f.Enum, ", ")
}

// Label names the field as this session's caller knows it.
func (f Field) Label(s *Session) string {
	switch {
	case s.Agent:
		return f.Name
	case f.Arg != "":
		return strings.Trim(f.Arg, "[].")
	}
	return "--" + f.Flag
}

func isEmpty(value reflect.Value) bool {
	if file, ok := value.Interface().(work.File); ok {
		return !file.Given()
	}
	return value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
}

// CheckInput applies the rules that the tags state, and settles the letter case of enums.
func (a *Action) CheckInput(s *Session, input any) error {
	for _, field := range a.Fields() {
		value := field.In(input)
		switch empty := isEmpty(value); {
		case empty && field.Required && (field.ForAgents || !s.Agent):
			return a.UsageError("%s needs %s: %s", a.Name, field.Label(s), field.Help)
		case empty:
		case s.Agent && !field.ForAgents:
			return object.Errorf(object.BadInput, work.CodeNotForAgents, "an agent cannot set %s", field.Name).WithRemedy("leave it out")
		case value.CanInt() && value.Int() < 0:
			return a.UsageError("%s cannot be negative", field.Label(s))
		case field.Enum != nil:
			if err := field.checkEnum(s, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f Field) checkEnum(s *Session, value reflect.Value) error {
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			if err := f.checkEnum(s, value.Index(i)); err != nil {
				return err
			}
		}
		return nil
	}
	// "depends-on" will do for "logic.depends_on".
	loose := func(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }
	written := loose(value.String())
	at := slices.IndexFunc(f.Enum, func(word string) bool { return loose(word) == written })
	if at < 0 {
		at = slices.IndexFunc(f.Enum, func(word string) bool { return strings.HasSuffix(word, "."+written) })
	}
	if at < 0 {
		return object.Invalidf("%q is not a valid %s", value.String(), f.Label(s)).WithRemedy("use one of: %s", strings.Join(f.Enum, ", "))
	}
	value.SetString(f.Enum[at])
	return nil
}

// UsageError returns an error whose remedy is the action's first example.
func (a *Action) UsageError(format string, args ...any) error {
	example, _, _ := strings.Cut(strings.TrimSpace(a.Example), "\n")
	return object.Errorf(object.BadInput, work.CodeUsage, format, args...).WithRemedy("for example: %s", example)
}
