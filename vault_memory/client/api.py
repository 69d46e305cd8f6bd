"""The typed client. Generated from the operation table by `just generate`; do not edit."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

from vault_memory.client import results
from vault_memory.client.base import BaseClient


class Client(BaseClient):
    """Each method returns the JSON result as a dict, or raises a `VaultError`."""

    def index(
        self,
        folder: str | None = None,
        *,
        include_snippets: bool | None = None,
        include_tags: bool | None = None,
        include_folders: bool | None = None,
        limit: int | None = None,
        offset: int | None = None,
        include_archived: bool | None = None,
    ) -> results.IndexResult:
        """Map the vault's folders, tags, properties and bases. A good first call. With arguments, list its notes."""
        return cast(
            results.IndexResult,
            self.call(
                "memory_index",
                includeSnippets=include_snippets,
                includeTags=include_tags,
                includeFolders=include_folders,
                folder=folder,
                limit=limit,
                offset=offset,
                includeArchived=include_archived,
            ),
        )

    def search(
        self,
        query: str,
        *,
        folder: str | None = None,
        tags: Sequence[str] | None = None,
        properties: Mapping[str, Any] | None = None,
        type: str | None = None,
        since: str | None = None,
        until: str | None = None,
        offset: int = 0,
        limit: int = 10,
        mode: Literal["auto", "keyword", "hybrid", "semantic"] = "auto",
        sort: str = "relevance",
        fields: Sequence[str] | None = None,
        include_archived: bool = False,
        explain: bool = False,
        rerank: bool = False,
        highlight: bool = False,
    ) -> results.SearchResult:
        """Find notes by words, by meaning or by both. Each result quotes the passage that matches, with its line."""
        return cast(
            results.SearchResult,
            self.call(
                "memory_search",
                query=query,
                folder=folder,
                tags=tags,
                properties=properties,
                type=type,
                since=since,
                until=until,
                offset=offset,
                limit=limit,
                mode=mode,
                sort=sort,
                fields=fields,
                includeArchived=include_archived,
                explain=explain,
                rerank=rerank,
                highlight=highlight,
            ),
        )

    def read(
        self,
        path: str,
        *,
        version: int | None = None,
        as_of: str | None = None,
        include_metadata: bool = True,
        section: str | None = None,
        start_line: int | None = None,
        end_line: int | None = None,
        start_column: int = 0,
    ) -> results.ReadResult:
        """Read a note. A long one is cut short and gives an outline: continue from nextLine, or read one section."""
        return cast(
            results.ReadResult,
            self.call(
                "memory_read",
                path=path,
                version=version,
                asOf=as_of,
                includeMetadata=include_metadata,
                section=section,
                startLine=start_line,
                endLine=end_line,
                startColumn=start_column,
            ),
        )

    def write(
        self,
        path: str,
        content: str | None = None,
        *,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        type: str | None = None,
        source: str | None = None,
        signature: str | None = None,
        template: str | None = None,
        merge_strategy: Literal["replace", "merge", "append"] = "replace",
        base_version: int | None = None,
    ) -> results.WriteResult:
        """Create a note, or replace, append to or merge into one. Earlier versions stay in history."""
        return cast(
            results.WriteResult,
            self.call(
                "memory_write",
                path=path,
                content=content,
                title=title,
                tags=tags,
                metadata=metadata,
                type=type,
                source=source,
                signature=signature,
                template=template,
                mergeStrategy=merge_strategy,
                baseVersion=base_version,
            ),
        )

    def list(
        self,
        folder: str | None = None,
        *,
        tags: Sequence[str] | None = None,
        properties: Mapping[str, Any] | None = None,
        type: str | None = None,
        since: str | None = None,
        until: str | None = None,
        offset: int = 0,
        recursive: bool = False,
        sort: str | None = None,
        fields: Sequence[str] | None = None,
        trash: bool = False,
        limit: int = 50,
    ) -> results.ListResult:
        """List the notes and subfolders of a folder, or what is in the trash."""
        return cast(
            results.ListResult,
            self.call(
                "memory_list",
                folder=folder,
                tags=tags,
                properties=properties,
                type=type,
                since=since,
                until=until,
                offset=offset,
                recursive=recursive,
                sort=sort,
                fields=fields,
                trash=trash,
                limit=limit,
            ),
        )

    def delete(self, path: str, *, permanent: bool = False, trashed_as: str | None = None) -> results.DeleteResult:
        """Move a note to the trash, from which it can be restored."""
        return cast(
            results.DeleteResult, self.call("memory_delete", path=path, permanent=permanent, trashedAs=trashed_as)
        )

    def restore(
        self, path: str, *, version: int | None = None, to: str | None = None, trashed_as: str | None = None
    ) -> results.WriteResult:
        """Bring a note back from the trash, or make an earlier version the current one. Nothing is lost by it."""
        return cast(
            results.WriteResult, self.call("memory_restore", path=path, version=version, to=to, trashedAs=trashed_as)
        )

    def history(
        self, path: str, *, diff_from: int | None = None, diff_to: int | None = None, offset: int = 0
    ) -> results.HistoryResult:
        """List a note's versions, newest first, with the team's commits; and show the diff between two."""
        return cast(
            results.HistoryResult,
            self.call("memory_history", path=path, diffFrom=diff_from, diffTo=diff_to, offset=offset),
        )

    def edit(
        self,
        path: str,
        *,
        old_text: str | None = None,
        new_text: str | None = None,
        replace_all: bool = False,
        section: str | None = None,
        content: str | None = None,
        position: Literal["replace", "append", "prepend"] = "replace",
        heading: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        tags: Sequence[str] | None = None,
        add_tags: Sequence[str] | None = None,
        base_version: int | None = None,
    ) -> results.WriteResult:
        """Change part of a note and leave every other byte: some text, a section, its heading, properties or tags."""
        return cast(
            results.WriteResult,
            self.call(
                "memory_edit",
                path=path,
                oldText=old_text,
                newText=new_text,
                replaceAll=replace_all,
                section=section,
                content=content,
                position=position,
                heading=heading,
                metadata=metadata,
                tags=tags,
                addTags=add_tags,
                baseVersion=base_version,
            ),
        )

    def move(self, path: str, to: str) -> results.MoveResult:
        """Move or rename a note or folder, and rewrite every link that would otherwise break. It never overwrites."""
        return cast(results.MoveResult, self.call("memory_move", path=path, to=to))

    def batch(self, steps: Sequence[dict[str, Any]], *, dry_run: bool = False) -> results.BatchResult:
        """Write, edit, move and delete as one change: all or none. One undo takes back all but a permanent delete."""
        return cast(results.BatchResult, self.call("memory_batch", steps=steps, dryRun=dry_run))

    def bulk_edit(
        self,
        *,
        folder: str | None = None,
        tags: Sequence[str] | None = None,
        properties: Mapping[str, Any] | None = None,
        query: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        add_tags: Sequence[str] | None = None,
        remove_tags: Sequence[str] | None = None,
        rename_tag: Mapping[str, str] | None = None,
        rename_property: Mapping[str, str] | None = None,
        old_text: str | None = None,
        new_text: str | None = None,
        dry_run: bool = False,
        preview_id: str | None = None,
    ) -> results.BulkEditResult:
        """Edit many notes as one change, with one undo. Filters choose the notes; with none, it takes them all."""
        return cast(
            results.BulkEditResult,
            self.call(
                "memory_bulk_edit",
                folder=folder,
                tags=tags,
                properties=properties,
                query=query,
                metadata=metadata,
                addTags=add_tags,
                removeTags=remove_tags,
                renameTag=rename_tag,
                renameProperty=rename_property,
                oldText=old_text,
                newText=new_text,
                dryRun=dry_run,
                previewId=preview_id,
            ),
        )

    def undo(
        self,
        change_id: str | None = None,
        *,
        agent: str | None = None,
        since: str | None = None,
        until: str | None = None,
        global_only: bool = False,
        exclude: Sequence[str] | None = None,
        dry_run: bool = False,
        preview_id: str | None = None,
    ) -> results.UndoResult:
        """Take back one change, or all that an agent did since a time. Others' edits stay. An undo can be undone."""
        return cast(
            results.UndoResult,
            self.call(
                "memory_undo",
                changeId=change_id,
                agent=agent,
                since=since,
                until=until,
                globalOnly=global_only,
                exclude=exclude,
                dryRun=dry_run,
                previewId=preview_id,
            ),
        )

    def links(self, path: str, *, offset: int = 0) -> results.LinksResult:
        """Show what a note links to, what links to it, its links that lead nowhere, and notes like it in meaning."""
        return cast(results.LinksResult, self.call("memory_links", path=path, offset=offset))

    def query(
        self,
        path: str | None = None,
        *,
        base: str | None = None,
        dql: str | None = None,
        view: str | None = None,
        this_path: str | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> results.QueryResult:
        """Filter, sort, group and sum up notes by their fields, with Dataview or an Obsidian base. Gives a table."""
        return cast(
            results.QueryResult,
            self.call(
                "memory_query", path=path, base=base, dql=dql, view=view, thisPath=this_path, limit=limit, offset=offset
            ),
        )

    def tasks(
        self,
        query: str | None = None,
        *,
        status: Literal["open", "done", "all"] = "open",
        due_before: str | None = None,
        due_after: str | None = None,
        folder: str | None = None,
        tags: Sequence[str] | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> results.TasksResult:
        """List the tasks (- [ ]) of all notes, those due first at the top."""
        return cast(
            results.TasksResult,
            self.call(
                "memory_tasks",
                status=status,
                dueBefore=due_before,
                dueAfter=due_after,
                query=query,
                folder=folder,
                tags=tags,
                limit=limit,
                offset=offset,
            ),
        )

    def tick(self, path: str, line: int, base_version: int, *, done: bool = True) -> results.WriteResult:
        """Tick or clear a task, wherever it has moved since baseVersion. It may gain a done date, or recur."""
        return cast(
            results.WriteResult, self.call("memory_tick", path=path, line=line, baseVersion=base_version, done=done)
        )

    def daily(
        self, date: str | None = None, *, content: str | None = None, section: str | None = None
    ) -> results.ReadResult:
        """Read a day's daily note, or append to it."""
        return cast(results.ReadResult, self.call("memory_daily", date=date, content=content, section=section))

    def status(self) -> results.StatusResult:
        """Show the state of the indexes, and any notes that cannot be read or fully understood."""
        return cast(results.StatusResult, self.call("memory_status"))

    def sync(self) -> results.SyncResult:
        """Share the vault's changes through git, and merge in the team's. A conflict keeps both texts."""
        return cast(results.SyncResult, self.call("memory_sync"))

    def add(
        self,
        text: str,
        *,
        kind: str | None = None,
        category: Literal["episodic", "semantic", "procedural", "preference"] | None = None,
        subtype: str | None = None,
        topic: str | None = None,
        role: Literal["memory", "working", "summary", "compression", "checkpoint", "handoff", "audit", "retrospective"]
        | None = None,
        scope: Literal["repo", "user", "agent", "session", "global"] | None = None,
        sensitivity: Literal["public", "internal", "client", "secret"] | None = None,
        severity: Literal["must", "should", "prefer"] | None = None,
        project: str | None = None,
        always: bool | None = None,
        importance: float | None = None,
        confidence: float | None = None,
        tags: Sequence[str] | None = None,
        concepts: Sequence[str] | None = None,
        entities: Sequence[str] | None = None,
        refs: Sequence[str] | None = None,
        rationale: str | None = None,
        alternatives: Sequence[str] | None = None,
        valid_from: str | None = None,
        valid_to: str | None = None,
        event_time: str | None = None,
        relations: Sequence[dict[str, str]] | None = None,
        session_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> results.AddResult:
        """Remember a fact, decision, rule or lesson. Text is enough: the rest is inferred, and secrets are redacted."""
        return cast(
            results.AddResult,
            self.call(
                "memory_add",
                text=text,
                kind=kind,
                category=category,
                subtype=subtype,
                topic=topic,
                role=role,
                scope=scope,
                sensitivity=sensitivity,
                severity=severity,
                project=project,
                always=always,
                importance=importance,
                confidence=confidence,
                tags=tags,
                concepts=concepts,
                entities=entities,
                refs=refs,
                rationale=rationale,
                alternatives=alternatives,
                validFrom=valid_from,
                validTo=valid_to,
                eventTime=event_time,
                relations=relations,
                sessionId=session_id,
                metadata=metadata,
            ),
        )

    def recall(
        self,
        query: str,
        *,
        offset: int = 0,
        kind: str | None = None,
        category: Literal["episodic", "semantic", "procedural", "preference"] | None = None,
        subtype: str | None = None,
        topic: str | None = None,
        role: str | None = None,
        scope: Literal["repo", "user", "agent", "session", "global"] | None = None,
        sensitivity: str | None = None,
        severity: Literal["must", "should", "prefer"] | None = None,
        branch: str | None = None,
        agent: str | None = None,
        always: bool = False,
        tags: Sequence[str] | None = None,
        concepts: Sequence[str] | None = None,
        entities: Sequence[str] | None = None,
        refs: Sequence[str] | None = None,
        since: str | None = None,
        until: str | None = None,
        as_of: str | None = None,
        min_importance: float | None = None,
        min_confidence: float | None = None,
        session_id: str | None = None,
        project: str | None = None,
        limit: int = 3,
        min_similarity: float | None = None,
        bundles: bool = False,
        explain: bool = False,
        format: Literal["json", "context"] = "json",
    ) -> results.RecallResult:
        """Get the few memories that bear on a question and still hold. To draw on other notes too, get a context."""
        return cast(
            results.RecallResult,
            self.call(
                "memory_recall",
                query=query,
                offset=offset,
                kind=kind,
                category=category,
                subtype=subtype,
                topic=topic,
                role=role,
                scope=scope,
                sensitivity=sensitivity,
                severity=severity,
                branch=branch,
                agent=agent,
                always=always,
                tags=tags,
                concepts=concepts,
                entities=entities,
                refs=refs,
                since=since,
                until=until,
                asOf=as_of,
                minImportance=min_importance,
                minConfidence=min_confidence,
                sessionId=session_id,
                project=project,
                limit=limit,
                minSimilarity=min_similarity,
                bundles=bundles,
                explain=explain,
                format=format,
            ),
        )

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        kind: str | None = None,
        category: Literal["episodic", "semantic", "procedural", "preference"] | None = None,
        subtype: str | None = None,
        topic: str | None = None,
        role: Literal["memory", "working", "summary", "compression", "checkpoint", "handoff", "audit", "retrospective"]
        | None = None,
        scope: Literal["repo", "user", "agent", "session", "global"] | None = None,
        sensitivity: Literal["public", "internal", "client", "secret"] | None = None,
        severity: Literal["must", "should", "prefer"] | None = None,
        project: str | None = None,
        always: bool | None = None,
        importance: float | None = None,
        confidence: float | None = None,
        tags: Sequence[str] | None = None,
        concepts: Sequence[str] | None = None,
        entities: Sequence[str] | None = None,
        refs: Sequence[str] | None = None,
        rationale: str | None = None,
        alternatives: Sequence[str] | None = None,
        valid_from: str | None = None,
        valid_to: str | None = None,
        event_time: str | None = None,
        relations: Sequence[dict[str, str]] | None = None,
        session_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> results.AddResult:
        """Correct a memory by adding one that supersedes it, and give the new one's id. What you leave out is kept."""
        return cast(
            results.AddResult,
            self.call(
                "memory_update",
                id=id,
                kind=kind,
                category=category,
                subtype=subtype,
                topic=topic,
                role=role,
                scope=scope,
                sensitivity=sensitivity,
                severity=severity,
                project=project,
                always=always,
                importance=importance,
                confidence=confidence,
                tags=tags,
                concepts=concepts,
                entities=entities,
                refs=refs,
                rationale=rationale,
                alternatives=alternatives,
                validFrom=valid_from,
                validTo=valid_to,
                eventTime=event_time,
                relations=relations,
                sessionId=session_id,
                metadata=metadata,
                text=text,
            ),
        )

    def forget(self, id: str, *, permanent: bool = False) -> results.ForgetResult:
        """Move a memory to the trash. What it superseded does not come back."""
        return cast(results.ForgetResult, self.call("memory_forget", id=id, permanent=permanent))

    def explain(self, id: str) -> results.ExplainResult:
        """Show a memory's earlier and later versions, oldest first, and its relations."""
        return cast(results.ExplainResult, self.call("memory_explain", id=id))

    def context(
        self,
        query: str,
        token_budget: int = 2000,
        *,
        session_id: str | None = None,
        intent: Literal["how_to", "what_happened", "what_is", "debug", "general"] | None = None,
        focus_entities: Sequence[str] | None = None,
        project: str | None = None,
        scope: Literal["repo", "user", "agent", "session", "global"] | None = None,
        preview: bool = False,
    ) -> results.ContextResult:
        """Get the rules, memories, episodes and lines of notes that a task needs, within a budget of tokens."""
        return cast(
            results.ContextResult,
            self.call(
                "memory_context",
                query=query,
                tokenBudget=token_budget,
                sessionId=session_id,
                intent=intent,
                focusEntities=focus_entities,
                project=project,
                scope=scope,
                preview=preview,
            ),
        )

    def feedback(self, ids: Sequence[str], helpful: bool, *, session_id: str | None = None) -> results.FeedbackResult:
        """Say what helped, so that it ranks higher."""
        return cast(
            results.FeedbackResult, self.call("memory_feedback", ids=ids, helpful=helpful, sessionId=session_id)
        )

    def brief(self, prompt: str, *, session_id: str | None = None, project: str | None = None) -> results.BriefResult:
        """Get the memories and episodes that clearly bear on a prompt, as text to add to it. Often there are none."""
        return cast(
            results.BriefResult, self.call("memory_brief", prompt=prompt, sessionId=session_id, project=project)
        )

    def recent(
        self,
        *,
        offset: int = 0,
        kind: str | None = None,
        category: Literal["episodic", "semantic", "procedural", "preference"] | None = None,
        subtype: str | None = None,
        topic: str | None = None,
        role: str | None = None,
        scope: Literal["repo", "user", "agent", "session", "global"] | None = None,
        sensitivity: str | None = None,
        severity: Literal["must", "should", "prefer"] | None = None,
        branch: str | None = None,
        agent: str | None = None,
        always: bool = False,
        tags: Sequence[str] | None = None,
        concepts: Sequence[str] | None = None,
        entities: Sequence[str] | None = None,
        refs: Sequence[str] | None = None,
        since: str | None = None,
        until: str | None = None,
        as_of: str | None = None,
        min_importance: float | None = None,
        min_confidence: float | None = None,
        session_id: str | None = None,
        project: str | None = None,
        limit: int = 10,
        include_archived: bool = False,
        summarize: bool = False,
        audience: Literal["repo", "user", "agent", "session", "global", "secret"] | None = None,
    ) -> results.RecentResult:
        """List the newest memories, with a prompt to resume work from, and count all that hold by kind and scope."""
        return cast(
            results.RecentResult,
            self.call(
                "memory_recent",
                offset=offset,
                kind=kind,
                category=category,
                subtype=subtype,
                topic=topic,
                role=role,
                scope=scope,
                sensitivity=sensitivity,
                severity=severity,
                branch=branch,
                agent=agent,
                always=always,
                tags=tags,
                concepts=concepts,
                entities=entities,
                refs=refs,
                since=since,
                until=until,
                asOf=as_of,
                minImportance=min_importance,
                minConfidence=min_confidence,
                sessionId=session_id,
                project=project,
                limit=limit,
                includeArchived=include_archived,
                summarize=summarize,
                audience=audience,
            ),
        )

    def export_memories(self, *, format: Literal["json", "markdown"] = "json") -> results.ExportResult:
        """Give the memories as the text of one file."""
        return cast(results.ExportResult, self.call("memory_export", format=format))

    def import_memories(
        self, file: str, *, into: str | None = None, project: str | None = None, dry_run: bool = False
    ) -> results.ImportResult:
        """Bring in chats, agents' rules, notes, documents or memories, but for what is here. Nothing is overwritten."""
        return cast(
            results.ImportResult, self.call("memory_import", file=file, into=into, project=project, dryRun=dry_run)
        )

    def import_progress(self) -> results.ImportProgressResult:
        """Say how much of its work the import under way has done. Both numbers are 0 if there is none."""
        return cast(results.ImportProgressResult, self.call("memory_import_progress"))

    def extract(self, text: str) -> results.ExtractResult:
        """Propose memories from free text. Nothing is saved."""
        return cast(results.ExtractResult, self.call("memory_extract", text=text))

    def session_start(
        self,
        *,
        session_id: str | None = None,
        user_id: str | None = None,
        org_id: str | None = None,
        max_tokens: int | None = None,
    ) -> results.SessionStartResult:
        """Start or resume a session: private working memory for one task, which expires when it is idle."""
        return cast(
            results.SessionStartResult,
            self.call("session_start", sessionId=session_id, userId=user_id, orgId=org_id, maxTokens=max_tokens),
        )

    def session_add(
        self,
        session_id: str,
        content: str,
        *,
        content_type: Literal["message", "task_state", "scratchpad", "system", "retrieved_memory"] = "message",
        pinned: bool = False,
        relevance: float = 0.5,
    ) -> results.SessionAddResult:
        """Add an item to a session. Over its budget, unpinned items are evicted."""
        return cast(
            results.SessionAddResult,
            self.call(
                "session_add",
                sessionId=session_id,
                content=content,
                contentType=content_type,
                pinned=pinned,
                relevance=relevance,
            ),
        )

    def session_get(self, session_id: str, *, token_budget: int | None = None) -> results.SessionGetResult:
        """Get a session's items, in the order that they were added."""
        return cast(results.SessionGetResult, self.call("session_get", sessionId=session_id, tokenBudget=token_budget))

    def session_clear(
        self, session_id: str, *, checkpoint: bool = True, summarize: bool = False
    ) -> results.SessionClearResult:
        """Empty a session, and trash the memories of its scope."""
        return cast(
            results.SessionClearResult,
            self.call("session_clear", sessionId=session_id, checkpoint=checkpoint, summarize=summarize),
        )

    def episode_capture(
        self,
        task: str,
        *,
        summary: str = "",
        outcome: Literal["success", "partial", "failure", "unknown"] = "unknown",
        title: str = "",
        project: str | None = None,
        files_read: Sequence[str] = [],
        files_changed: Sequence[str] = [],
        commands: Sequence[str] = [],
        resolved_errors: Sequence[str] = [],
        errors: Sequence[str] = [],
        tests_before: str = "",
        tests_after: str = "",
        commit: str = "",
        pull_request: str = "",
        diff: str = "",
        recalled: Sequence[str] = [],
        session_id: str | None = None,
    ) -> results.EpisodeCaptureResult:
        """Record a finished piece of work as an episode. Its outcome credits what was recalled for it."""
        return cast(
            results.EpisodeCaptureResult,
            self.call(
                "episode_capture",
                task=task,
                summary=summary,
                outcome=outcome,
                title=title,
                project=project,
                filesRead=files_read,
                filesChanged=files_changed,
                commands=commands,
                resolvedErrors=resolved_errors,
                errors=errors,
                testsBefore=tests_before,
                testsAfter=tests_after,
                commit=commit,
                pullRequest=pull_request,
                diff=diff,
                recalled=recalled,
                sessionId=session_id,
            ),
        )

    def episode_recall(
        self, query: str, *, project: str | None = None, limit: int = 3, session_id: str | None = None
    ) -> results.EpisodeRecallResult:
        """Get the few past tasks that are like this one and have proved useful."""
        return cast(
            results.EpisodeRecallResult,
            self.call("episode_recall", query=query, project=project, limit=limit, sessionId=session_id),
        )

    def episode_list(
        self,
        *,
        project: str | None = None,
        outcome: Literal["success", "partial", "failure", "unknown"] | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> results.EpisodeListResult:
        """List the episodes, newest first."""
        return cast(
            results.EpisodeListResult,
            self.call("episode_list", project=project, outcome=outcome, limit=limit, offset=offset),
        )

    def episode_ingest(
        self,
        transcript: str,
        *,
        project: str | None = None,
        past: bool = False,
        skip_deleted: bool = False,
        reply: str | None = None,
    ) -> results.EpisodeCaptureResult:
        """Make an episode of each task in a transcript, with its project's changes, or bring those up to date."""
        return cast(
            results.EpisodeCaptureResult,
            self.call(
                "episode_ingest",
                transcript=transcript,
                project=project,
                past=past,
                skipDeleted=skip_deleted,
                reply=reply,
            ),
        )

    def episode_show(self, id: str) -> results.EpisodeShowResult:
        """Show an episode with its diff, what was recalled for it, and the tasks that it was recalled for."""
        return cast(results.EpisodeShowResult, self.call("episode_show", id=id))

    def episode_stats(self, *, project: str | None = None) -> results.EpisodeStatsResult:
        """Count episodes and the votes on them. The weeks have all votes, those on memories too."""
        return cast(results.EpisodeStatsResult, self.call("episode_stats", project=project))

    def episode_propagate(self) -> results.EpisodePropagateResult:
        """Log the outcomes that people have typed into episodes, and carry credit back now instead of at midnight."""
        return cast(results.EpisodePropagateResult, self.call("episode_propagate"))

    def episode_prune(
        self,
        *,
        older_than_days: int = 180,
        below_utility: float = 0.05,
        min_retrievals: int = 2,
        confirm: bool = False,
        ids: Sequence[str] | None = None,
    ) -> results.EpisodePruneResult:
        """Propose the old episodes that have not helped, or move them and their diffs to the trash."""
        return cast(
            results.EpisodePruneResult,
            self.call(
                "episode_prune",
                olderThanDays=older_than_days,
                belowUtility=below_utility,
                minRetrievals=min_retrievals,
                confirm=confirm,
                ids=ids,
            ),
        )

    def kg_query(self, query: str, *, limit: int = 1000) -> results.GraphResult:
        """Query all notes, superseded memories too, with read-only SPARQL."""
        return cast(results.GraphResult, self.call("kg_query", query=query, limit=limit))

    def skill_upload(
        self, content: str, *, signature: str | None = None, base_version: int | None = None, renames: str | None = None
    ) -> results.SkillUploadResult:
        """Add a skill, or a new version of one. Earlier versions never change."""
        return cast(
            results.SkillUploadResult,
            self.call("skill_upload", content=content, signature=signature, baseVersion=base_version, renames=renames),
        )

    def skill_list(
        self, *, include_revoked: bool = False, offset: int = 0, limit: int = 100
    ) -> results.SkillListResult:
        """List the skills by name, and the fields that a search can test."""
        return cast(
            results.SkillListResult, self.call("skill_list", includeRevoked=include_revoked, offset=offset, limit=limit)
        )

    def skill_search(
        self,
        query: str,
        *,
        include_revoked: bool = False,
        offset: int = 0,
        tags: Sequence[str] | None = None,
        limit: int = 10,
    ) -> results.SkillSearchResult:
        """Find the skills for a task, by words and meaning."""
        return cast(
            results.SkillSearchResult,
            self.call(
                "skill_search", query=query, includeRevoked=include_revoked, offset=offset, tags=tags, limit=limit
            ),
        )

    def skill_read(
        self, name: str, *, version: int | None = None, format: Literal["markdown", "json"] = "markdown"
    ) -> results.SkillReadResult:
        """Read a skill. Heed its warnings: it may be unsigned, deprecated, revoked or changed since signing."""
        return cast(results.SkillReadResult, self.call("skill_read", name=name, version=version, format=format))

    def skill_versions(self, name: str, *, offset: int = 0) -> results.SkillVersionsResult:
        """List a skill's versions, newest first."""
        return cast(results.SkillVersionsResult, self.call("skill_versions", name=name, offset=offset))

    def skill_deprecate(
        self, name: str, *, reason: str | None = None, version: int | None = None
    ) -> results.SkillWithdrawResult:
        """Mark a skill as outdated. It is still found, and read with a warning. A new version is active again."""
        return cast(
            results.SkillWithdrawResult, self.call("skill_deprecate", name=name, reason=reason, version=version)
        )

    def skill_revoke(
        self, name: str, *, reason: str | None = None, version: int | None = None
    ) -> results.SkillWithdrawResult:
        """Mark a skill as unsafe, for good. It is no longer listed or found. A new version is active again."""
        return cast(results.SkillWithdrawResult, self.call("skill_revoke", name=name, reason=reason, version=version))

    def agent_upsert(
        self,
        id: str,
        *,
        display_name: str | None = None,
        owner: str | None = None,
        description: str | None = None,
        aliases: Sequence[str] | None = None,
        status: Literal["active", "disabled"] | None = None,
    ) -> results.AgentUpsertResult:
        """Register an agent, or change it. What is left out stays as it is."""
        return cast(
            results.AgentUpsertResult,
            self.call(
                "agent_upsert",
                id=id,
                displayName=display_name,
                owner=owner,
                description=description,
                aliases=aliases,
                status=status,
            ),
        )

    def agent_get(self, id: str) -> results.AgentResult:
        """Show an agent, with its keys and how much it has changed."""
        return cast(results.AgentResult, self.call("agent_get", id=id))

    def agent_list(self, *, limit: int = 100, offset: int = 0) -> results.AgentListResult:
        """List the agents with their activity. An admin also gets those that have a token but no note."""
        return cast(results.AgentListResult, self.call("agent_list", limit=limit, offset=offset))

    def agent_add_key(self, id: str, public_key: str) -> results.AgentKeyResult:
        """Trust a public key for an agent's signatures."""
        return cast(results.AgentKeyResult, self.call("agent_add_key", id=id, publicKey=public_key))

    def agent_revoke_key(self, id: str, key_id: str) -> results.AgentKeyResult:
        """Refuse a key's signatures from now on, for good."""
        return cast(results.AgentKeyResult, self.call("agent_revoke_key", id=id, keyId=key_id))

    def agent_disable(self, id: str) -> results.AgentUpsertResult:
        """Refuse an agent's tokens and signatures, at once. agent_upsert with the status active undoes it."""
        return cast(results.AgentUpsertResult, self.call("agent_disable", id=id))

    def journal_head(self) -> results.JournalHeadResult:
        """Get the journal's last entry that you may see. Keep its hash elsewhere, to verify against later."""
        return cast(results.JournalHeadResult, self.call("journal_head"))

    def journal_list(
        self,
        *,
        from_index: int | None = None,
        from_hash: str | None = None,
        direction: Literal["forward", "backward"] = "forward",
        agent: str | None = None,
        path: str | None = None,
        change_id: str | None = None,
        action: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int = 50,
    ) -> results.JournalListResult:
        """List who changed what, in order."""
        return cast(
            results.JournalListResult,
            self.call(
                "journal_list",
                fromIndex=from_index,
                fromHash=from_hash,
                direction=direction,
                agent=agent,
                path=path,
                changeId=change_id,
                action=action,
                since=since,
                until=until,
                limit=limit,
            ),
        )

    def journal_changes(
        self,
        *,
        key: str | None = None,
        agent: str | None = None,
        path: str | None = None,
        since: str | None = None,
        until: str | None = None,
        from_index: int | None = None,
        limit: int = 20,
        file_limit: int = 3,
        file_offset: int = 0,
        diff_bytes: int = 100000,
    ) -> results.ChangeSetsResult:
        """List the change sets, newest first: who made each, its files with their diffs, and whether it was undone."""
        return cast(
            results.ChangeSetsResult,
            self.call(
                "journal_changes",
                key=key,
                agent=agent,
                path=path,
                since=since,
                until=until,
                fromIndex=from_index,
                limit=limit,
                fileLimit=file_limit,
                fileOffset=file_offset,
                diffBytes=diff_bytes,
            ),
        )

    def journal_verify(self, *, hash: str | None = None) -> results.JournalVerifyResult:
        """Check that no entry of the journal was changed, removed or added, and that every signature holds."""
        return cast(results.JournalVerifyResult, self.call("journal_verify", hash=hash))

    def webhook_register(self, url: str, *, events: Sequence[str] | None = None) -> results.WebhookRegisterResult:
        """Have changes posted to a URL, signed as Standard Webhooks. The secret is shown once."""
        return cast(results.WebhookRegisterResult, self.call("webhook_register", url=url, events=events))

    def webhook_list(self) -> results.WebhookListResult:
        """List the webhooks, with how their deliveries have gone."""
        return cast(results.WebhookListResult, self.call("webhook_list"))

    def webhook_delete(self, id: str) -> results.WebhookDeleteResult:
        """Delete a webhook, with the events that still wait for it."""
        return cast(results.WebhookDeleteResult, self.call("webhook_delete", id=id))

    def connector_search(self, query: str) -> results.ConnectorSearchResult:
        """Search the user's notes and memories. Pass a result's id to fetch for its whole text."""
        return cast(results.ConnectorSearchResult, self.call("search", query=query))

    def connector_fetch(self, id: str) -> results.FetchResult:
        """Get a note's text, with the address to cite. A long note comes in parts: fetch nextId for the next."""
        return cast(results.FetchResult, self.call("fetch", id=id))

    def branch_create(self, path: str) -> results.BranchChangeResult:
        """Make an empty child of this vault. It finds and reads this one's notes, and changes only its own copies."""
        return cast(results.BranchChangeResult, self.call("branch_create", path=path))

    def branch_list(self) -> results.BranchListResult:
        """List this vault's branches and its parents."""
        return cast(results.BranchListResult, self.call("branch_list"))

    def branch_merge(self, path: str | None = None) -> results.BranchMergeResult:
        """Fold a branch into its parent, which leaves it empty. A conflict keeps both texts."""
        return cast(results.BranchMergeResult, self.call("branch_merge", path=path))

    def parent_add(self, path: str, *, as_branch: bool = False) -> results.BranchChangeResult:
        """Have search, recall and read take in another vault. Whoever can use this one can then read that one."""
        return cast(results.BranchChangeResult, self.call("parent_add", path=path, asBranch=as_branch))

    def parent_remove(self, path: str) -> results.BranchChangeResult:
        """Stop taking in a parent vault. No note is changed."""
        return cast(results.BranchChangeResult, self.call("parent_remove", path=path))

    def backup(self, file: str) -> results.BackupResult:
        """Write one archive of the notes, the trash, history and the settings, with no keys or tokens."""
        return cast(results.BackupResult, self.call("memory_backup", file=file))

    def sync_setup(
        self, *, url: str | None = None, auto: bool | None = None, merge_driver: bool | None = None
    ) -> results.SyncSetupResult:
        """Set how this checkout syncs. What is left out stays as it is."""
        return cast(results.SyncSetupResult, self.call("sync_setup", url=url, auto=auto, mergeDriver=merge_driver))

    def sync_allow(self, path: str) -> results.SyncAllowResult:
        """Let the next sync share what is held back: a seeming credential, a large file, many deletions or a commit."""
        return cast(results.SyncAllowResult, self.call("sync_allow", path=path))

    def create(
        self,
        path: str,
        content: str,
        *,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        type: str | None = None,
        source: str | None = None,
        signature: str | None = None,
    ) -> results.WriteResult:
        """Create a note, unless one is already there."""
        return cast(
            results.WriteResult,
            self.call(
                "memory_create",
                path=path,
                content=content,
                title=title,
                tags=tags,
                metadata=metadata,
                type=type,
                source=source,
                signature=signature,
            ),
        )

    def source(
        self, path: str, *, version: int | None = None, trashed_as: str | None = None, follow_moves: bool = False
    ) -> results.SourceResult:
        """Get a note's exact text, header included, or the kind of another file. If it moved, the error says where."""
        return cast(
            results.SourceResult,
            self.call("memory_source", path=path, version=version, trashedAs=trashed_as, followMoves=follow_moves),
        )

    def save(
        self, path: str, text: str, base_version: int, *, follow_moves: bool = False, revise: bool = False
    ) -> results.SaveResult:
        """Save an edited note, merged with any changes since baseVersion. Line endings and the byte-order mark stay."""
        return cast(
            results.SaveResult,
            self.call(
                "memory_save", path=path, text=text, baseVersion=base_version, followMoves=follow_moves, revise=revise
            ),
        )

    def draft_keep(
        self,
        id: str,
        revision: int,
        text: str,
        *,
        path: str = "",
        base_version: int = 0,
        base_digest: str | None = None,
        kind: Literal["note", "skill"] = "note",
    ) -> results.DraftDoneResult:
        """Keep unsaved text as a draft. It follows its note through moves, and is erased with it."""
        return cast(
            results.DraftDoneResult,
            self.call(
                "draft_keep",
                id=id,
                revision=revision,
                text=text,
                path=path,
                baseVersion=base_version,
                baseDigest=base_digest,
                kind=kind,
            ),
        )

    def draft_list(self, *, path: str | None = None, id: str | None = None) -> results.DraftListResult:
        """List your drafts, the one that was typed in last first."""
        return cast(results.DraftListResult, self.call("draft_list", path=path, id=id))

    def draft_discard(self, id: str, revision: int) -> results.DraftDoneResult:
        """Throw a draft away."""
        return cast(results.DraftDoneResult, self.call("draft_discard", id=id, revision=revision))

    def draw_query(
        self,
        *,
        path: str | None = None,
        base: str | None = None,
        dql: str | None = None,
        view: str | None = None,
        this_path: str | None = None,
        limit: int = 100,
        offset: int = 0,
        sort: int | None = None,
        descending: bool = False,
    ) -> results.DrawResult:
        """Run a query as memory_query does, for drawing: with its layout, and with cells that keep their kind."""
        return cast(
            results.DrawResult,
            self.call(
                "memory_draw_query",
                path=path,
                base=base,
                dql=dql,
                view=view,
                thisPath=this_path,
                limit=limit,
                offset=offset,
                sort=sort,
                descending=descending,
            ),
        )

    def set_property(
        self,
        path: str,
        name: str,
        text: str,
        base_version: int,
        *,
        type: Literal["text", "number", "checkbox", "date", "datetime", "list"] = "text",
    ) -> results.WriteResult:
        """Set one property, unless that property has changed since baseVersion. Other changes to the note stay."""
        return cast(
            results.WriteResult,
            self.call("memory_set_property", path=path, name=name, text=text, baseVersion=base_version, type=type),
        )

    def attach(self, path: str, data: str, *, from_path: str = "") -> results.AttachResult:
        """Add an image or another attachment. It never overwrites."""
        return cast(results.AttachResult, self.call("memory_attach", path=path, data=data, fromPath=from_path))

    def changes(
        self, *, since: str | None = None, agent: str | None = None, limit: int = 20, offset: int = 0
    ) -> results.ChangesResult:
        """List the notes that changed, newest first: who changed each, how, and by how many lines."""
        return cast(
            results.ChangesResult, self.call("memory_changes", since=since, agent=agent, limit=limit, offset=offset)
        )

    def resolve(self, target: str, *, from_path: str = "") -> results.ResolveResult:
        """Find the file that a link means, as Obsidian would."""
        return cast(results.ResolveResult, self.call("memory_resolve", target=target, fromPath=from_path))

    def attachments(self, *, folder: str | None = None, limit: int = 50, offset: int = 0) -> results.AttachmentsResult:
        """List a folder's pictures and other files that memory_list leaves out, and its subfolders that have some."""
        return cast(
            results.AttachmentsResult, self.call("memory_attachments", folder=folder, limit=limit, offset=offset)
        )

    def complete(self, *, from_path: str = "", text: str = "", limit: int = 10) -> results.CompleteResult:
        """Complete a note's name, best fit first. It forgives a typing mistake."""
        return cast(results.CompleteResult, self.call("memory_complete", fromPath=from_path, text=text, limit=limit))

    def folders(self) -> results.FoldersResult:
        """Get the tree of folders that hold notes."""
        return cast(results.FoldersResult, self.call("memory_folders"))

    def tags(self) -> results.TagsResult:
        """Get every tag with the number of notes that have it, commonest first."""
        return cast(results.TagsResult, self.call("memory_tags"))

    def properties(
        self,
        *,
        name: str | None = None,
        notes: bool = False,
        value: str | None = None,
        sort: str = "path",
        limit: int = 100,
        offset: int = 0,
    ) -> results.PropertiesResult:
        """List the properties with their types, commonest first; or one's values; or the notes that have it."""
        return cast(
            results.PropertiesResult,
            self.call("memory_properties", name=name, notes=notes, value=value, sort=sort, limit=limit, offset=offset),
        )

    def health(self) -> results.HealthResult:
        """Report health for a monitor. The latencies are of the last thousand calls, and 0 before the first."""
        return cast(results.HealthResult, self.call("memory_health"))

    def doctor(self) -> results.DoctorResult:
        """Look for broken links, broken YAML, conflict copies, names that Windows refuses, index or sync trouble."""
        return cast(results.DoctorResult, self.call("memory_doctor"))

    def reindex(self) -> results.StatusResult:
        """Rebuild the indexes from the files. Notes and history are not touched."""
        return cast(results.StatusResult, self.call("memory_reindex"))

    def token_create(
        self,
        name: str,
        *,
        role: Literal["read", "write", "admin"] = "write",
        folder: Sequence[str] | None = None,
        agent: str | None = None,
    ) -> results.TokenCreateResult:
        """Make a token. It is shown once; only its hash is kept."""
        return cast(
            results.TokenCreateResult, self.call("token_create", name=name, role=role, folder=folder, agent=agent)
        )

    def token_list(self) -> results.TokenListResult:
        """List the tokens by name."""
        return cast(results.TokenListResult, self.call("token_list"))

    def token_revoke(self, name: str) -> results.TokenRevokeResult:
        """Revoke a token, at once, with the webhooks that it registered."""
        return cast(results.TokenRevokeResult, self.call("token_revoke", name=name))
