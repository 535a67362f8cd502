package reach_test

import (
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/reach"
)

func TestCredentialsAndURLsAreToldFromSettings(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "GH_TOKEN AUTHTOKEN openai_api_key PGPASSWORD SLACK_WEBHOOK DATABASE_URL SSH_AUTH_SOCK AWS_SECRET_ACCESS_KEY SENTRY_DSN",
		false: "MAX_OUTPUT_TOKENS KEYBOARD GIT_AUTHOR_NAME IN_NOTES BYPASS PATTERN",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := reach.IsSensitiveName(name); got != want {
				t.Errorf("the name %s is taken for sensitive: %t; want %t", name, got, want)
			}
		}
	}
	for value, want := range map[string]bool{
		"https://a.example": true, "me:pw@host:1": true, "sk-ant-0123456789": true, "Bearer x": true,
		"9f86d081884c7d659a2feaa0c55ad015": true,
		"1":                                false, "strict": false, "me@a.example": false, "claude-sonnet-4-5-20250929": false,
		"1c47f87e-0000-4000-8000-0123456789ab":          false,
		"/nix/store/9f86d081884c7d659a2feaa0c55ad015-x": false,
	} {
		if got := reach.IsSensitiveValue(value); got != want {
			t.Errorf("the value %q is taken for sensitive: %t; want %t", value, got, want)
		}
	}
}
