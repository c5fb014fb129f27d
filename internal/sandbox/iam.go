package sandbox

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

type serviceAccount struct {
	Name           string        `json:"name"`
	ProjectID      string        `json:"projectId"`
	UniqueID       string        `json:"uniqueId"`
	Email          string        `json:"email"`
	DisplayName    string        `json:"displayName,omitempty"`
	Etag           string        `json:"etag"`
	Description    string        `json:"description,omitempty"`
	OAuth2ClientID string        `json:"oauth2ClientId"`
	Disabled       bool          `json:"disabled,omitempty"`
	Unknown        unknownFields `json:"-"`

	creation propagation
}

const accountDomain = ".iam.gserviceaccount.com"

func serveIAM(s *Server) {
	const accounts = "/iam/v1/projects/{project}/serviceAccounts"
	s.route("GET "+accounts, s.listAccounts)
	s.route("POST "+accounts, s.createAccount)
	onAccount := func(method, suffix, permission string, handle func(*request, *serviceAccount) (any, error)) {
		s.route(method+" "+accounts+"/{email}"+suffix, func(r *request) (any, error) {
			account, err := s.accountIn(r, permission)
			if err != nil {
				return nil, err
			}
			return handle(r, account)
		})
	}
	onAccount("GET", "", "get", func(_ *request, a *serviceAccount) (any, error) { return a, nil })
	onAccount("PATCH", "", "update", patchAccount)
	onAccount("DELETE", "", "delete", s.deleteAccount)
	onAccount("POST", ":disable", "disable", func(_ *request, a *serviceAccount) (any, error) { a.Disabled = true; return struct{}{}, nil })
	onAccount("POST", ":enable", "enable", func(_ *request, a *serviceAccount) (any, error) { a.Disabled = false; return struct{}{}, nil })
	s.loader(s.loadAccount)
}

// SetAccountLag keeps each service account that is created from now on unknown
// to IAM policies and to Compute for a while.
func (s *Server) SetAccountLag(lag Lag) {
	defer s.lock()()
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

// accountIsKnown reports whether another API in a project would accept an
// account. One that belongs elsewhere is taken to exist.
func (s *Server) accountIsKnown(project, email string) bool {
	if account := find[serviceAccount](&s.store, accountPath(projectOfAccount(email), email)); account != nil {
		return !account.creation.refuses(s.clock.now())
	}
	return projectOfAccount(email) != project
}

func (s *Server) putAccount(project, email string) *serviceAccount {
	id := fmt.Sprintf("10%d", s.newID())
	account := &serviceAccount{
		Name: accountPath(project, email), ProjectID: project, Email: email, UniqueID: id, OAuth2ClientID: id, Etag: "MDEwMjE5MjA=",
	}
	s.store.put(account.Name, account)
	return account
}

func (s *Server) addDefaultAccount(p *project) {
	account := s.putAccount(p.id, p.defaultServiceAccount())
	account.DisplayName = "Compute Engine default service account"
	s.store.builtIn[account.Name] = true
}

// accountIn finds the account that a request names. Under the project "-",
// which is how gcloud asks, absence looks like a missing permission.
func (s *Server) accountIn(r *request, permission string) (*serviceAccount, error) {
	project, email := r.vars["project"], r.vars["email"]
	if project == "-" {
		project = projectOfAccount(email)
		if number, isDefault := strings.CutSuffix(email, "-compute@developer.gserviceaccount.com"); isDefault && s.projects[number] != nil {
			project = s.projects[number].id
		}
	}
	account := find[serviceAccount](&s.store, accountPath(project, email))
	switch {
	case account == nil && r.vars["project"] == "-":
		return nil, rpcError(http.StatusForbidden, "PERMISSION_DENIED",
			"Permission 'iam.serviceAccounts.%s' denied on resource (or it may not exist).", permission)
	case account == nil:
		return nil, rpcError(http.StatusNotFound, "NOT_FOUND", "Unknown service account").withReason("global", "notFound")
	case r.vars["project"] == "-" && !r.direct:
		return account, s.requireService(s.project(project), r.service())
	}
	return account, nil
}

func (s *Server) listAccounts(r *request) (any, error) {
	p, err := newPage(r, "pageSize", 20, 100)
	if err != nil {
		return nil, err
	}
	accounts := p.take(s.store.paths("projects/"+r.vars["project"]+"/serviceAccounts"), s.store.view)
	return struct {
		Accounts      []resource `json:"accounts,omitempty"`
		NextPageToken string     `json:"nextPageToken,omitempty"`
	}{accounts, p.nextToken}, nil
}

var validAccountID = regexp.MustCompile(`^[a-z][-a-z0-9]{4,28}[a-z0-9]$`)

// accountRequest is the body of a create and of a patch.
type accountRequest struct {
	AccountID  string         `json:"accountId"`
	Account    serviceAccount `json:"serviceAccount"`
	UpdateMask string         `json:"updateMask"`
}

func (sent *accountRequest) read(r *request) error {
	if err := r.decode(sent); err != nil {
		return err
	}
	if len(sent.Account.DisplayName) > 100 || len(sent.Account.Description) > 256 {
		return invalidArgument("The display name can be at most 100 bytes long, and the description 256.")
	}
	return nil
}

func (s *Server) createAccount(r *request) (any, error) {
	var sent accountRequest
	if err := sent.read(r); err != nil {
		return nil, err
	}
	if !validAccountID.MatchString(sent.AccountID) {
		return nil, invalidArgument("The account ID %q must be 6 to 30 lowercase letters, digits or hyphens, and start with a letter.", sent.AccountID)
	}
	project := r.vars["project"]
	email := accountEmail(sent.AccountID, project)
	if s.store.has(accountPath(project, email)) {
		return nil, rpcError(http.StatusConflict, "ALREADY_EXISTS", "Service account %s already exists within project projects/%s.", sent.AccountID, project)
	}
	account := s.putAccount(project, email)
	account.DisplayName, account.Description = sent.Account.DisplayName, sent.Account.Description
	account.creation = s.accountLag.start(s.clock.now())
	return account, nil
}

func patchAccount(r *request, account *serviceAccount) (any, error) {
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
			return nil, invalidArgument("The update mask must name display_name, description or both.")
		}
	}
	*account = next
	return account, nil
}

func (s *Server) deleteAccount(_ *request, account *serviceAccount) (any, error) {
	s.store.remove(account.Name)
	for id, p := range s.projects {
		if id == p.id {
			p.policy.markDeleted(account)
		}
	}
	return struct{}{}, nil
}

func (s *Server) loadAccount(link string, data []byte) (bool, error) {
	if segmentAfter(link, "serviceAccounts") == "" {
		return false, nil
	}
	account := &serviceAccount{}
	if err := decode(data, account); err != nil {
		return true, err
	}
	s.store.put(relative(link), account)
	return true, nil
}
