"""Say which student an account is. Only an id that its holder cannot change is proof."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from autograder.lti.registration import NAMELESS
from autograder.model.errors import UserError
from autograder.record.accounts import Account, Role, accounts_of, save_account
from autograder.record.book import Book
from autograder.record.links import end_sessions
from autograder.record.lms import Platform
from autograder.record.people import NOT_PEOPLE, Alias, Directory, Person, of_kind, words


class Matcher:
    """The accounts and the students of one course. Use it inside one transaction."""

    def __init__(self, book: Book, platform: Platform) -> None:
        self._book, self._platform = book, platform
        self.accounts = accounts_of(book, platform.issuer)
        self._others = of_kind(book, *NOT_PEOPLE)
        self._holders = {one.student: one for one in self.accounts.values() if one.student}

    @cached_property
    def directory(self) -> Directory:
        """It takes time for a large class, and a student who is known does not need it."""
        return Directory(self._book)

    def enter(self, seen: Iterable[Account]) -> list[Account]:
        """Store what the LMS says of these accounts, and settle those that are beyond doubt."""
        ids = [self._update(account).id for account in seen]
        # All that have proof go first, so that nobody waits over a student who is someone else's.
        for account in self._waiting(ids):
            if student := self._proved(account):
                self._fill_in(account, student)
                self.link(account, student)
        for account in self._waiting(ids):
            if not account.name:
                raise UserError(NAMELESS[self._platform.kind])
            if not self.candidates(account):
                self.add(account)
        return [self.accounts[one] for one in ids]

    def candidates(self, account: Account) -> list[str]:
        """Return the students whom an account might be, by any id, address or name."""
        found = self.directory.named(account.name) | self._known_as(account.email.partition("@")[0])
        found = set(filter(self._is_free, found))  # namesakes are common, and shared ids are not
        found |= self._known_as(account.email) | self._known_as(account.number)
        return sorted((found | self._by_ids(account)) - self._others)

    def waiting(self) -> list[Account]:
        return [account for account in self.accounts.values() if account.is_waiting]

    def suggestions(self) -> list[tuple[Account, str]]:
        """Return each waiting account that could be just one student, whom no other could be."""
        found = {account: self.candidates(account) for account in self.waiting()}
        claims = Counter(student for students in found.values() for student in students)
        only = ((account, students[0]) for account, students in found.items() if len(students) == 1)
        return [(a, s) for a, s in only if claims[s] == 1 and self._is_free(s)]

    def students(self) -> set[str]:
        return self.directory.people.keys() - self._others

    def holder_of(self, student: str) -> Account | None:
        return self._holders.get(student)

    def find(self, text: str) -> Account:
        """Return the student's account that staff mean by its id, login, email address or name."""
        students = [one for one in self.accounts.values() if one.role == Role.STUDENT]
        found = [one for one in students if one.id == text] or [
            one
            for one in students
            if text.casefold() in map(str.casefold, (one.login, one.email, one.name))
        ]
        if len(found) != 1:
            raise UserError(f"{text!r} is not one student's account. See `clusterlab lti match`.")
        return found[0]

    def add(self, account: Account) -> str:
        wanted = account.login or account.number or account.email.partition("@")[0]
        if self.directory.owners(("id", wanted)) == {account.student}:
            raise UserError(f"{account} has a place of their own already, as {account.student}.")
        student = self.directory.new_id(wanted or account.name)
        self._fill_in(account, student)
        self.link(account, student)
        return student

    def link(self, account: Account, student: str) -> None:
        """Give the account to this student, who then has no other. Its ids go with it."""
        if student in self._others:
            raise UserError(f"{student} is a group or a hidden participant, and not a student.")
        if holder := self._holders.get(student):
            self._save(holder._replace(student=None))
        for alias in self._fixed_ids(account):
            if not self.directory.owners(alias) - {student, account.student}:
                self.directory.link(student, alias)
        self.directory.link(student, ("roster", student))
        self._save(account._replace(student=student))

    def _fill_in(self, account: Account, student: str) -> None:
        """Give the student each detail that they lack."""
        old = self.directory.people.get(student, Person(student))
        names = ("", "") if old.name else (account.first_name, account.last_name)
        email, number = old.email or account.email, old.number or account.number
        self.directory.save(Person(student, " ".join(names).strip(), email, number), *names)

    def note_leavers(self, present: set[str]) -> None:
        for account in [one for one in self.accounts.values() if one.id not in present]:
            self._save(account._replace(has_left=True))

    def _known_as(self, text: str) -> set[str]:
        return self.directory.owners(("any", text)) if text else set()

    def _is_free(self, student: str) -> bool:
        return student not in self._holders or self._holders[student].has_left

    def _update(self, new: Account) -> Account:
        """A launch and a class list each give some of the ids."""
        old = self.accounts.get(new.id, new)
        merged = Account._make(ours or theirs for ours, theirs in zip(new, old, strict=True))
        self._save(merged := merged._replace(has_left=new.has_left))
        return merged

    def _save(self, account: Account) -> None:
        old = self.accounts.get(account.id, account)
        if (old.role, old.student) != (account.role, account.student) or account.has_left:
            end_sessions(self._book, account.id)
        self._holders.pop(old.student or "", None)
        if account.student:
            self._holders[account.student] = account
        self.accounts[account.id] = account
        save_account(self._book, account)

    def _waiting(self, ids: list[str]) -> list[Account]:
        accounts = (self.accounts[one] for one in dict.fromkeys(ids))
        return [account for account in accounts if account.is_waiting]

    def _fixed_ids(self, account: Account) -> list[Alias]:
        """Moodle lets people edit their own ID number, unless the site has locked it."""
        number = account.number if self._platform.is_canvas else ""
        ids = {"login": account.login, "canvas": account.canvas_id, "number": number}
        return [(kind, value) for kind, value in ids.items() if value]

    def _by_ids(self, account: Account) -> set[str]:
        return {one for alias in self._fixed_ids(account) for one in self.directory.owners(alias)}

    def _proved(self, account: Account) -> str:
        """Return the one student who has its ids, unless a name or another account says no."""
        found = self._by_ids(account) - self._others
        if len(found) != 1 or (student := found.pop()) in self._holders:
            return ""
        ours, theirs = {*words(self.directory.people[student].name)}, {*words(account.name)}
        return "" if ours and theirs and not ours & theirs else student
