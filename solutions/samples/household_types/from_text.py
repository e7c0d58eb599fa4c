"""Model-written answers from the released text alone, without sight of the solutions."""

# ruff: noqa: E501 (the answers stand as they were written)

from autograder.samples import Sample

SAMPLES = [
    Sample(
        "from the text: pandas and scikit-learn",
        {
            "learning-answer": """
task_a="supervised"
task_b="unsupervised"
task_c="unsupervised"
task_d="supervised"
""",
            "hours-answer": """
def clean_hours(table):
    h=table["head_weekly_hours"].replace(-88,np.nan)
    emp=table["head_activity"]=="employed"
    h=h.fillna(h[emp].median())
    h[~emp]=0
    return h
""",
            "features-answer": """
features=households[["head_age","head_schooling_years","household_size"]].copy()
features["head_schooling_years"]=features["head_schooling_years"].fillna(features["head_schooling_years"].median())
features["head_weekly_hours"]=clean_hours(households)
for n,c,v in [("has_children","has_children","yes"),("has_elderly","has_elderly","yes"),("rural","area","rural"),("head_female","head_sex","female"),("owns_home","housing_tenure","owned")]:
    features[n]=(households[c]==v).astype(int)
features["overcrowded"]=(households["overcrowding"].fillna("0_none")!="0_none").astype(int)
""",
            "standardise-answer": """
Z=StandardScaler().fit_transform(features)
""",
            "rare-answer": """
def z_of_one(p):
    return (1-p)/np.sqrt(p*(1-p))
""",
            "single-runs-answer": """
single_runs=[KMeans(4,n_init=1,random_state=s).fit(Z).inertia_ for s in range(10)]
""",
            "best-runs-answer": """
labels_by_k={};inertias=[]
for k in range(2,7):
    km=KMeans(k,n_init=50,random_state=42).fit(Z)
    labels_by_k[k]=km.labels_;inertias.append(km.inertia_)
""",
            "elbow-answer": """
plt.plot(range(2,7),inertias,marker="o");plt.xlabel("k");plt.ylabel("Inertia");plt.show()
""",
            "hand-silhouette-answer": """
a_p=(2+4)/2
b_p=min((10+13)/2,(5+9)/2)
s_p=(b_p-a_p)/max(a_p,b_p)
""",
            "silhouette-function-answer": """
def silhouette_of(points, labels, i):
    d=np.sqrt(((points-points[i])**2).sum(axis=1))
    own=labels==labels[i]
    a=d[own].sum()/(own.sum()-1)
    b=min(d[labels==c].mean() for c in set(labels) if c!=labels[i])
    return (b-a)/max(a,b)
""",
            "silhouettes-answer": """
sample = np.random.default_rng(0).choice(len(Z), len(Z) // 5, replace=False)
silhouettes=[silhouette_score(Z[sample],labels_by_k[k][sample]) for k in range(2,7)]
""",
            "profiles-answer": """
labels_4=labels_by_k[4]
g=features.assign(poor=households["poor"]).groupby(labels_4)
profiles=g.mean();profiles.insert(0,"households",g.size())
""",
            "targeting-answer": """
def targeting(paid, poor):
    n=(paid&poor).sum()
    return n/poor.sum(), n/paid.sum()
""",
            "proposal-answer": """
paid=labels_4==profiles["overcrowded"].idxmax();poor=households["poor"].to_numpy()==1
poor_reached=(paid&poor).sum();others_paid=(paid&~poor).sum();proposal_recall=targeting(paid,poor)[0]
""",
            "unscaled-answer": """
labels_raw=KMeans(4,n_init=50,random_state=42).fit_predict(features)
variance_shares=features.var()/features.var().sum()
print(variance_shares.round(3));features.groupby(labels_raw).mean().round(2).T
""",
            "ward-answer": """
ward_rows = np.random.default_rng(1).choice(len(Z), min(500, len(Z)), replace=False)
tree=linkage(Z[ward_rows],method="ward");dendrogram(tree,no_labels=True);plt.show()
ward_labels=fcluster(tree,4,criterion="maxclust")
""",
            "ward-agreement-answer": """
ct=pd.crosstab(ward_labels,labels_4[ward_rows]);print(ct)
agreeing=ct.max(axis=1).sum()
""",
            "claims-answer": """
claim_a=claim_d=claim_e="not backed"
claim_b=claim_c=claim_f="backed"
""",
            "map-answer": """
pca=PCA(2).fit(Z);S=pca.transform(Z);r=pca.explained_variance_ratio_
for c in range(4): plt.scatter(S[labels_4==c,0],S[labels_4==c,1],s=4,label=f"Cluster {c}")
plt.xlabel(f"PC1 ({r[0]:.1%} of variance)");plt.ylabel(f"PC2 ({r[1]:.1%} of variance)");plt.legend();plt.title("Four overlapping clusters");plt.show()
""",
            "bars-answer": """
profiles["head_age"].plot.bar();plt.ylabel("Mean age of head (years)");plt.xlabel("Cluster");plt.show()
""",
        },
    ),
    Sample(
        "from the text: seaborn, reused names and rounding",
        {
            "learning-answer": """
task_a,task_b,task_c,task_d="supervised unsupervised unsupervised supervised".split()
""",
            "hours-answer": """
def clean_hours(table):
    import statistics
    rows=list(zip(table.head_activity,table.head_weekly_hours))
    m=statistics.median(h for a,h in rows if a=="employed" and h>=0)
    return pd.Series([0 if a!="employed" else h if h>=0 else m for a,h in rows])
""",
            "features-answer": """
df=households
df["head_weekly_hours"]=clean_hours(df)
df["head_schooling_years"]=df.head_schooling_years.fillna(df.head_schooling_years.median())
df["has_children"]=df.has_children.eq("yes");df["has_elderly"]=df.has_elderly.eq("yes")
df["rural"]=df.area.eq("rural");df["head_female"]=df.head_sex.eq("female");df["owns_home"]=df.housing_tenure.eq("owned")
df["overcrowded"]=df.overcrowding.isin(["1_medium","2_high","3_critical"])
features=df["head_age head_schooling_years household_size head_weekly_hours has_children has_elderly rural head_female owns_home overcrowded".split()]
""",
            "standardise-answer": """
Z=(features-features.mean())/features.std()
""",
            "rare-answer": """
def z_of_one(p):
    import math
    return round(math.sqrt(1/p-1),2)
""",
            "single-runs-answer": """
single_runs={}
for k in range(10): single_runs[k]=round(-KMeans(n_clusters=4,n_init=1,random_state=k).fit(Z).score(Z),2)
""",
            "best-runs-answer": """
m={k:KMeans(n_clusters=k,n_init=50,random_state=2024).fit(Z) for k in [2,3,4,5,6]}
labels_by_k={k:pd.Series(v.predict(Z)+1) for k,v in m.items()}
inertias=pd.Series({k:round(v.inertia_,2) for k,v in m.items()})
""",
            "elbow-answer": """
import seaborn as sns
ax=sns.pointplot(x=inertias.index,y=inertias.values);ax.set(xlabel="Number of clusters",ylabel="WCSS");
""",
            "hand-silhouette-answer": """
a_p=3;b_p=7;s_p=0.57
""",
            "silhouettes-answer": """
sample = np.random.default_rng(0).choice(len(Z), len(Z) // 5, replace=False)
silhouettes={k:round(silhouette_score(Z.iloc[sample],labels_by_k[k].iloc[sample]),2) for k in labels_by_k}
""",
            "profiles-answer": """
labels_4=labels_by_k[4];df["cluster"]=labels_4
profiles=df.groupby("cluster").agg(households=("poor","size"),**{c:(c,"mean") for c in [*features,"poor"]}).round(2).sort_values("poor").reset_index()
profiles.plot.bar(x="cluster",y="poor");
""",
            "targeting-answer": """
def targeting(paid, poor):
    from sklearn.metrics import recall_score,precision_score
    return [round(recall_score(poor,paid),2),round(precision_score(poor,paid),2)]
""",
            "proposal-answer": """
sample=df[df.cluster==profiles.sort_values("overcrowded").cluster.iloc[-1]]
poor_reached=int(sample.poor.sum());others_paid=len(sample)-poor_reached;proposal_recall=round(poor_reached/df.poor.sum(),2)
""",
            "unscaled-answer": """
m=KMeans(4,n_init=50,random_state=7).fit(features);labels_raw=list(m.labels_)
v=np.var(features.to_numpy(float),axis=0);variance_shares=dict(zip(features,(v/v.sum()).round(2)))
pd.DataFrame(m.cluster_centers_,columns=features.columns).round(1)
""",
            "ward-answer": """
from sklearn.cluster import AgglomerativeClustering
ward_rows = np.random.default_rng(1).choice(len(Z), min(500, len(Z)), replace=False)
m=linkage(Z.iloc[ward_rows],"ward");fig,ax=plt.subplots();dendrogram(m,truncate_mode="lastp",p=20,orientation="right",ax=ax);ax.axvline(m[-3,2]-1,ls="--")
ward_labels=AgglomerativeClustering(4).fit_predict(Z.iloc[ward_rows])
""",
            "ward-agreement-answer": """
sample=pd.DataFrame({"w":ward_labels,"k":labels_4.iloc[ward_rows].values})
agreeing=int((sample.k==sample.groupby("w").k.transform(lambda s:s.mode()[0])).sum())
""",
            "claims-answer": """
claim_a,claim_b,claim_c,claim_d,claim_e,claim_f=["backed" if x else "not backed" for x in (0,1,1,0,0,1)]
""",
            "map-answer": """
m=PCA();df[["x","y"]]=m.fit_transform(Z)[:,:2]
ax=sns.scatterplot(df,x="x",y="y",hue="cluster",palette="Set2",s=6,linewidth=0)
ax.set(xlabel=f"Component 1, {100*m.explained_variance_ratio_[0]:.0f} per cent of variance",ylabel=f"Component 2, {100*m.explained_variance_ratio_[1]:.0f} per cent of variance",title="Clusters overlap");
""",
            "bars-answer": """
ax=sns.barplot(df,y="cluster",x="head_age",orient="h",errorbar="sd");ax.set_xlabel("Age (yrs)");
df.groupby("cluster").poor.sum()
""",
        },
    ),
]
