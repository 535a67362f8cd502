package dialect

import (
	"path/filepath"
	"strings"
)

// Codex changes files by sending one patch to this tool.
const patchTool = "apply_patch"

const (
	addHeader    = "*** Add File:"
	updateHeader = "*** Update File:"
	deleteHeader = "*** Delete File:"
	moveHeader   = "*** Move to:"
)

// patchedFile is what a patch does to one file.
type patchedFile struct {
	header, path  string
	before, after []string
}

// parsePatch lists every file that a patch may touch. Codex trims its headers,
// so where a line could be a header or context, it counts as both.
func parsePatch(patch string) (files []*patchedFile) {
	var current *patchedFile
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if file := headerIn(line); file != nil {
			files = append(files, file)
			inHunk := current != nil && (current.header == updateHeader || current.header == moveHeader)
			if !inHunk || line[0] != ' ' {
				current = file
				continue
			}
		}
		switch {
		case current == nil:
		case line == "" || line[0] == ' ':
			context := strings.TrimPrefix(line, " ")
			current.before, current.after = append(current.before, context), append(current.after, context)
		case line[0] == '-':
			current.before = append(current.before, line[1:])
		case line[0] == '+':
			current.after = append(current.after, line[1:])
		}
	}
	return files
}

// patchInShell finds the files of a patch that a shell command gives to
// apply_patch, which Codex applies as it does the tool's.
func patchInShell(command string) []*patchedFile {
	start, patch, found := strings.Cut(command, "*** Begin Patch")
	if !found || !strings.Contains(start, patchTool) && !strings.Contains(start, "applypatch") {
		return nil
	}
	files := parsePatch(patch)
	if rest, moves := strings.CutPrefix(strings.TrimSpace(start), "cd "); moves {
		dir, _, _ := strings.Cut(rest, "&&")
		for _, file := range files {
			if !filepath.IsAbs(file.path) {
				file.path = filepath.Join(strings.Trim(dir, ` "'`), file.path)
			}
		}
	}
	return files
}

func headerIn(line string) *patchedFile {
	line = strings.TrimSpace(line)
	for _, header := range []string{addHeader, updateHeader, deleteHeader, moveHeader} {
		if path, found := strings.CutPrefix(line, header); found {
			return &patchedFile{header: header, path: strings.TrimPrefix(path, " ")}
		}
	}
	return nil
}

// call spells the change as Claude Code would. A deletion is a write of
// nothing, and a move is an edit of the old path and a write of the new.
func (f *patchedFile) call() call {
	input, after := object{}.withText("file_path", f.path), strings.Join(f.after, "\n")
	if f.header == updateHeader {
		input = input.withText("old_string", strings.Join(f.before, "\n")).withText("new_string", after)
		return call{tool: editTool, input: input, oneWay: true}
	}
	if len(f.after) > 0 {
		after += "\n"
	}
	return call{tool: writeTool, input: input.withText("content", after), oneWay: true}
}

// patchFor spells a write or an edit as Codex would.
func patchFor(c call) string {
	var text strings.Builder
	section := func(sign, lines string) {
		for line := range strings.Lines(lines) {
			text.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	if c.tool == writeTool {
		text.WriteString(addHeader + " " + c.input.text("file_path") + "\n")
		section("+", c.input.text("content"))
	} else {
		text.WriteString(updateHeader + " " + c.input.text("file_path") + "\n@@\n")
		section("-", c.input.text("old_string"))
		section("+", c.input.text("new_string"))
	}
	return "*** Begin Patch\n" + text.String() + "*** End Patch\n"
}
