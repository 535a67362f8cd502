package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// maxDelivery bounds the bytes of one event's mail, since agents cut long context short.
	maxDelivery = 8000
	// headroom is for a message's heading.
	headroom = 400
	keptFor  = 7 * 24 * time.Hour
)

// mailbox is the plugin's data folder.
type mailbox string

func (m mailbox) path(names ...string) string {
	return filepath.Join(append([]string{string(m)}, names...)...)
}

// fileName makes one harmless name of a session's id.
func fileName(session string) string {
	return strings.ReplaceAll(url.PathEscape(cmp.Or(session, "-")), "..", "%2E%2E")
}

func (m mailbox) isSubagent(session string) bool {
	_, err := os.Stat(m.path("subagents", fileName(session)))
	return err == nil
}

func (m mailbox) addSubagent(session string) error {
	return cmp.Or(m.tidy("subagents"), os.WriteFile(m.path("subagents", fileName(session)), nil, 0o600))
}

// tidy makes a folder, and removes what has lain in it for too long.
func (m mailbox) tidy(folder string) error {
	entries, _ := os.ReadDir(m.path(folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(m.path(folder, entry.Name())) // Another event may have been first.
		}
	}
	return os.MkdirAll(m.path(folder), 0o700)
}

type message struct {
	path string
	fs.FileInfo
}

// waiting lists the mail for a session and for anyone, oldest first.
func (m mailbox) waiting(session string) (messages []message) {
	for _, dir := range slices.Compact([]string{m.path("inbox"), m.path("inbox", fileName(session))}) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			// An empty file is one that a shell has made and not yet written.
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() > 0 && entry.Name()[0] != '.' {
				messages = append(messages, message{filepath.Join(dir, entry.Name()), info})
			}
		}
	}
	slices.SortStableFunc(messages, func(a, b message) int { return a.ModTime().Compare(b.ModTime()) })
	return messages
}

// collect claims as much mail as one event can carry. A rename succeeds for only
// one of the events that try it, so no message is delivered twice.
func (m mailbox) collect(session string) (string, error) {
	messages := m.waiting(session)
	if len(messages) == 0 {
		return "", nil
	}
	if err := m.tidy("delivered"); err != nil {
		return "", err
	}
	var mail strings.Builder
	var faults error
	for _, waiting := range messages {
		if mail.Len() > 0 && int64(mail.Len())+waiting.Size()+headroom > maxDelivery {
			break
		}
		now := time.Now()
		name := now.UTC().Format("20060102-150405-") + rand.Text()[:12]
		// The week starts now, or another event's tidying could take old mail before it is read.
		_ = os.Chtimes(waiting.path, now, now)
		err := os.Rename(waiting.path, m.path("delivered", name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var text string
		if err == nil {
			text, err = m.read(name)
		}
		if faults = cmp.Or(faults, err); err == nil {
			fmt.Fprintf(&mail, "Mail from a script on the user's machine, sent %s:\n%s\n\n", waiting.ModTime().UTC().Format(time.RFC3339), text)
		}
	}
	return strings.TrimSpace(mail.String()), faults
}

func (m mailbox) read(name string) (string, error) {
	file, err := os.Open(m.path("delivered", name))
	if err != nil {
		return "", err
	}
	defer file.Close()
	const most = maxDelivery - headroom
	text, err := io.ReadAll(io.LimitReader(file, most+1))
	if len(text) > most {
		text = fmt.Appendf(text[:most], "\n[Cut short. All of it is in delivered/%s, in the data folder that \"tenter inspect mailbox --json\" names.]", name)
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(bytes.TrimPrefix(text, []byte("\ufeff"))), "")), err
}
