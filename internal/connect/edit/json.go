package edit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// JSON is a settings file that is edited by splicing its text, so that all
// else stays as it was. A path into it is made of keys and indexes.
type JSON struct {
	bom, Text string
	root      hujson.Value
}

const (
	byteOrderMark = "\uFEFF"
	// maxBrackets bounds the depth to which the parser can recurse.
	maxBrackets = 200_000
)

// Blanks are the characters that JSON and YAML take for space.
const Blanks = " \t\r\n"

func ParseJSON(content string) (*JSON, error) {
	f := &JSON{Text: strings.TrimPrefix(content, byteOrderMark)}
	f.bom = content[:len(content)-len(f.Text)]
	switch {
	case strings.Contains(content, "\x00"):
		return nil, errors.New("it is not UTF-8 text")
	case strings.Count(content, "[")+strings.Count(content, "{") > maxBrackets:
		return nil, errors.New("it has too many values to be a settings file")
	case strings.Trim(f.Text, Blanks) == "":
		f.Text = "{}\n"
	}
	if err := f.parse(); err != nil {
		return nil, errors.New("it is not valid JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if f.root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return f, nil
}

func (f *JSON) parse() (err error) {
	// The parser wants a last comment to end its line.
	f.root, err = hujson.Parse([]byte(f.Text + "\n"))
	return err
}

func (f *JSON) String() string { return f.bom + f.Text }

// item is an element of an array, or a member of an object.
type item struct {
	Key   string
	Start int
	Value *hujson.Value
}

func ItemsOf(value *hujson.Value) (items []item) {
	if value == nil {
		return nil
	}
	switch container := value.Value.(type) {
	case *hujson.Object:
		for i, member := range container.Members {
			items = append(items, item{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, &container.Members[i].Value})
		}
	case *hujson.Array:
		for i, element := range container.Elements {
			items = append(items, item{"", element.StartOffset, &container.Elements[i]})
		}
	}
	return items
}

// Find takes the last of repeated keys, as the agents do. It returns -1 for none.
func Find(items []item, step any) int {
	if index, ok := step.(int); ok && index < len(items) {
		return index
	}
	for i, item := range slices.Backward(items) {
		if item.Key == step {
			return i
		}
	}
	return -1
}

func (f *JSON) At(path ...any) *hujson.Value {
	value := &f.root
	for _, step := range path {
		items := ItemsOf(value)
		i := Find(items, step)
		if i < 0 {
			return nil
		}
		value = items[i].Value
	}
	return value
}

// plain reads a value without its comments and spacing.
func plain(value *hujson.Value) gjson.Result {
	if value == nil {
		return gjson.Result{}
	}
	bare := value.Clone()
	bare.Minimize()
	return gjson.ParseBytes(bare.Pack())
}

func (f *JSON) Get(path ...any) gjson.Result { return plain(f.At(path...)) }

func (f *JSON) Raw(path ...any) string {
	value := f.At(path...)
	return f.Text[value.StartOffset:value.EndOffset]
}

type Cut struct {
	From, To int
	Text     string
}

// Splice takes splices in the order of the text.
func (f *JSON) Splice(splices ...Cut) {
	for _, s := range slices.Backward(splices) {
		f.Text = f.Text[:s.From] + s.Text + f.Text[s.To:]
	}
	if err := f.parse(); err != nil {
		panic("an edit broke a settings file, which was not written: " + err.Error())
	}
}

func (f *JSON) Replace(raw string, path ...any) {
	value := f.At(path...)
	f.Splice(Cut{value.StartOffset, value.EndOffset, raw})
}

// Ensure puts an empty object or array at a path where there is nothing, and
// reports whether that kind of value is there now.
func (f *JSON) Ensure(empty string, path ...any) bool {
	last := len(path) - 1
	switch value := f.At(path...); {
	case value == nil:
		f.Add(Compact(path[last])+": "+empty, path[:last]...)
	case value.Value.Kind() == 'n':
		f.Replace(empty, path...)
	}
	return f.At(path...).Value.Kind() == hujson.Kind(empty[0])
}

// indentAt is the indentation of the line that holds an offset.
func (f *JSON) indentAt(offset int) string {
	line := f.Text[strings.LastIndexByte(f.Text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Add appends an element, or a member with its key, in the layout of its neighbours.
func (f *JSON) Add(raw string, path ...any) {
	container := f.At(path...)
	items, closing := ItemsOf(container), container.EndOffset-1
	end := len(strings.TrimRight(f.Text[:closing], Blanks))
	newline, step := lineEnd(f.Text), "  "
	if top := ItemsOf(&f.root); len(top) > 0 {
		step = cmp.Or(f.indentAt(top[0].Start), step)
	}
	outer, closesOnOwnLine := f.indentAt(container.StartOffset), strings.Contains(f.Text[end:closing], "\n")
	if len(items) == 0 {
		if raw = newline + outer + step + raw; !closesOnOwnLine {
			raw += newline + outer
		}
		f.Splice(Cut{end, end, raw})
		return
	}
	last, gap := items[len(items)-1], " "
	if closesOnOwnLine {
		gap = newline + f.indentAt(last.Start)
	}
	if hasTrailingComma := last.Value.AfterExtra != nil; hasTrailingComma {
		f.Splice(Cut{end, end, gap + raw + ","})
	} else {
		f.Splice(Cut{last.Value.EndOffset, last.Value.EndOffset, ","}, Cut{end, end, gap + raw})
	}
}

// Remove takes an item out with its comma and its line, and leaves comments.
func (f *JSON) Remove(path ...any) {
	items := ItemsOf(f.At(path[:len(path)-1]...))
	i := Find(items, path[len(path)-1])
	commaAfter := func(value *hujson.Value) Cut {
		at := value.EndOffset + len(value.AfterExtra)
		return Cut{at, at + 1, ""}
	}
	gone, ownComma := items[i], i < len(items)-1 || items[i].Value.AfterExtra != nil
	cut := Cut{len(strings.TrimRight(f.Text[:gone.Start], Blanks)), gone.Value.EndOffset, ""}
	// What follows on its line must not join the line above, which may end in a comment.
	rest := strings.TrimLeft(f.Text[cut.To:], ", \t\r")
	if strings.Contains(f.Text[cut.From:gone.Start], "\n") && !strings.HasPrefix(rest, "\n") {
		cut.From = gone.Start
	}
	switch {
	case ownComma:
		f.Splice(cut, commaAfter(gone.Value))
	case i > 0:
		f.Splice(commaAfter(items[i-1].Value), cut)
	default:
		f.Splice(cut)
	}
}

// RemoveIfEmpty drops an object or array that holds not even a comment.
func (f *JSON) RemoveIfEmpty(path ...any) {
	if f.At(path...) != nil && strings.Trim(f.Raw(path...), "[]{}"+Blanks) == "" && len(ItemsOf(f.At(path...))) == 0 {
		f.Remove(path...)
	}
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// RenameKey gives the member at a path another key, in the same place.
func (f *JSON) RenameKey(key string, path ...any) {
	last := len(path) - 1
	items := ItemsOf(f.At(path[:last]...))
	start := items[Find(items, path[last])].Start
	end := start + len(gjson.Parse(f.Text[start:]).Raw)
	f.Splice(Cut{start, end, Compact(key)})
}
