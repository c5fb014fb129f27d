package iam

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

type serviceAccount struct {
	Name           string       `json:"name"`
	ProjectID      string       `json:"projectId"`
	UniqueID       string       `json:"uniqueId"`
	Email          string       `json:"email"`
	DisplayName    string       `json:"displayName,omitempty"`
	Etag           string       `json:"etag"`
	Description    string       `json:"description,omitempty"`
	OAuth2ClientID string       `json:"oauth2ClientId"`
	Disabled       bool         `json:"disabled,omitempty"`
	Unknown        core.Unknown `json:",embed"`

	creation core.Propagation
}

const accountDomain = ".iam.gserviceaccount.com"

func (s *API) serveAccounts() {
	const accounts = "/iam/v1/projects/{project}/serviceAccounts"
	s.Route("GET "+accounts, s.listAccounts)
	s.Route("POST "+accounts, s.createAccount)
	onAccount := func(method, suffix, permission string, handle func(*core.Request, *serviceAccount) (any, error)) {
		s.Route(method+" "+accounts+"/{email}"+suffix, func(r *core.Request) (any, error) {
			account, err := s.accountIn(r, permission)
			if err != nil {
				return nil, err
			}
			if r.IsWrite() && permission != "setIamPolicy" {
				core.KeepStale[serviceAccount](s.Server, account.Name)
			}
			return handle(r, account)
		})
	}
	onAccount("GET", "", "get", func(_ *core.Request, a *serviceAccount) (any, error) { return a, nil })
	onAccount("POST", ":getIamPolicy", "getIamPolicy", func(r *core.Request, a *serviceAccount) (any, error) {
		return s.AnswerGetPolicy(r, a.Name)
	})
	onAccount("POST", ":setIamPolicy", "setIamPolicy", func(r *core.Request, a *serviceAccount) (any, error) {
		return s.AnswerSetPolicy(r, a.Name)
	})
	onAccount("PATCH", "", "update", patchAccount)
	onAccount("DELETE", "", "delete", s.deleteAccount)
	onAccount("POST", ":disable", "disable", func(_ *core.Request, a *serviceAccount) (any, error) {
		a.Disabled = true
		return struct{}{}, nil
	})
	onAccount("POST", ":enable", "enable", func(_ *core.Request, a *serviceAccount) (any, error) {
		a.Disabled = false
		return struct{}{}, nil
	})
	core.LoadAs[serviceAccount](s.Server, "projects/*/serviceAccounts/*")
}

// SetAccountLag keeps each service account that is created from now on unknown
// to IAM policies and to Compute for a while.
func (s *API) SetAccountLag(lag core.Lag) {
	defer s.Lock()()
	s.accountLag = lag
}

func accountPath(project, email string) string {
	return "projects/" + project + "/serviceAccounts/" + email
}

// projectOfAccount gives "" for an account that Google made, such as Compute's default one.
func projectOfAccount(email string) string {
	_, domain, _ := strings.Cut(email, "@")
	if project, userMade := strings.CutSuffix(domain, accountDomain); userMade {
		if name, organization, scoped := strings.Cut(project, "."); scoped {
			return organization + ":" + name
		}
		return project
	}
	return ""
}

// accountEmail turns the id of a domain-scoped project, example.com:name, into name.example.com.
func accountEmail(id, project string) string {
	if organization, name, scoped := strings.Cut(project, ":"); scoped {
		project = name + "." + organization
	}
	return id + "@" + project + accountDomain
}

// AccountIsKnown reports whether another API in a project would accept an
// account. An account of another project is assumed to exist.
func (s *API) AccountIsKnown(project, email string) bool {
	if account := core.Find[serviceAccount](s.Store, accountPath(projectOfAccount(email), email)); account != nil {
		return !account.creation.Refuses(s.Clock.Now())
	}
	return projectOfAccount(email) != project && !s.lacksAgent(email)
}

func (s *API) putAccount(project, email string) *serviceAccount {
	id := fmt.Sprintf("10%d", s.NewID())
	account := &serviceAccount{
		Name: accountPath(project, email), ProjectID: project, Email: email, UniqueID: id, OAuth2ClientID: id,
		Etag: "MDEwMjE5MjA=",
	}
	s.Store.Put(account.Name, account)
	return account
}

func (s *API) addDefaultAccount(p *core.Project) {
	account := s.putAccount(p.ID, DefaultAccount(p))
	account.DisplayName = "Compute Engine default service account"
	s.Store.BuiltIn[account.Name] = true
}

// accountIn finds the account that a request names. Under the project "-",
// which is how gcloud asks, absence looks like a missing permission.
func (s *API) accountIn(r *core.Request, permission string) (*serviceAccount, error) {
	project, email := r.Vars["project"], r.Vars["email"]
	if project == "-" {
		project = projectOfAccount(email)
		if number, isDefault := strings.CutSuffix(email, "-compute@developer.gserviceaccount.com"); isDefault {
			project = s.Project(number).ID
		}
	}
	account := core.Find[serviceAccount](s.Store, accountPath(project, email))
	switch {
	case account == nil && r.Vars["project"] == "-", account != nil && s.IsSpreading(account.Name):
		return nil, accountDenied(permission)
	case account == nil:
		return nil, core.NewError(http.StatusNotFound, "NOT_FOUND", "Unknown service account").WithReason("global",
			"notFound")
	case r.Vars["project"] == "-":
		_, err := s.ProjectFor(r, project)
		return account, err
	}
	return account, nil
}

func (s *API) listAccounts(r *core.Request) (any, error) {
	return rpc.List(r, "accounts", 20, 100, s.StalePaths(r.Path()), s.StaleView)
}

var validAccountID = regexp.MustCompile(`^[a-z][-a-z0-9]{4,28}[a-z0-9]$`)

// accountRequest is the body of a create and of a patch.
type accountRequest struct {
	AccountID  string         `json:"accountId"`
	Account    serviceAccount `json:"serviceAccount"`
	UpdateMask string         `json:"updateMask"`
}

func (sent *accountRequest) read(r *core.Request) error {
	if err := r.Decode(sent); err != nil {
		return err
	}
	if len(sent.Account.DisplayName) > 100 || len(sent.Account.Description) > 256 {
		return rpc.InvalidArgument("The display name can be at most 100 bytes long, and the description 256.")
	}
	return nil
}

func (s *API) createAccount(r *core.Request) (any, error) {
	var sent accountRequest
	if err := sent.read(r); err != nil {
		return nil, err
	}
	if !validAccountID.MatchString(sent.AccountID) {
		return nil, rpc.InvalidArgument(
			"The account ID %q must be 6 to 30 lowercase letters, digits or hyphens, and start with a letter.",
			sent.AccountID)
	}
	project := r.Vars["project"]
	email := accountEmail(sent.AccountID, project)
	if s.Store.Has(accountPath(project, email)) {
		return nil, core.NewError(http.StatusConflict, "ALREADY_EXISTS",
			"Service account %s already exists within project projects/%s.", sent.AccountID, project)
	}
	core.KeepStale[serviceAccount](s.Server, accountPath(project, email))
	account := s.putAccount(project, email)
	s.Spread(account.Name)
	account.DisplayName, account.Description = sent.Account.DisplayName, sent.Account.Description
	account.creation = s.accountLag.Start(s.Clock.Now())
	return account, nil
}

func patchAccount(r *core.Request, account *serviceAccount) (any, error) {
	var sent accountRequest
	if err := sent.read(r); err != nil {
		return nil, err
	}
	next := *account
	for field := range strings.SplitSeq(sent.UpdateMask, ",") {
		switch field {
		case "displayName", "display_name":
			next.DisplayName = sent.Account.DisplayName
		case "description":
			next.Description = sent.Account.Description
		default:
			return nil, rpc.InvalidArgument("The update mask must name display_name, description or both.")
		}
	}
	*account = next
	return account, nil
}

func (s *API) deleteAccount(_ *core.Request, account *serviceAccount) (any, error) {
	s.Store.Remove(account.Name)
	for _, policy := range s.policies {
		policy.MarkDeleted("serviceAccount:"+account.Email, account.UniqueID)
	}
	return struct{}{}, nil
}

// CheckAccount refuses to run VMs as a service account that IAM does not know.
func (s *API) CheckAccount(project, email string) error {
	if email != "" && email != "default" && !s.AccountIsKnown(project, email) {
		return rpc.InvalidArgument("Service account %q does not exist.", email)
	}
	return nil
}

const OAuthScope = "https://www.googleapis.com/auth/"

// DefaultAccount is the account that VMs run as unless they name another.
func DefaultAccount(p *core.Project) string {
	return p.Number + "-compute@developer.gserviceaccount.com"
}
